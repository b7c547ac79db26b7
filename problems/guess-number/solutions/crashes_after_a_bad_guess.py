# The rejection comes first, so it is the verdict.
import os

print(int(input()) + 1, flush=True)
os.abort()
