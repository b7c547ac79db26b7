block = b"x" * (270 << 20)
print(42)
