block = b"x" * (240 << 20)
print(42)
