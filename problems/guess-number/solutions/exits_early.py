# Gives up after one guess.
print((int(input()) + 1) // 2, flush=True)
