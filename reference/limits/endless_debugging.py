import sys

while True:
    print("debug " * 100, file=sys.stderr)
