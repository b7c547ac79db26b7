text, pattern = input(), input()
print(sum(text.startswith(pattern, at) for at in range(len(text))))
