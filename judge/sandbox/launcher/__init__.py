"""The small process that forks, confines and watches every program.

It runs in the contestant's own CPython (3.8 or later), so it imports nothing of the judge. Each
child starts with its memory, so it imports little else and never reads a source or an answer.
"""
