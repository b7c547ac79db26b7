import sys

print("x" * (10 << 20), file=sys.stderr)
print(42)
