"""Test data, judging one test, scoring, and the pool of workers."""
