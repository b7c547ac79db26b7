# The rejection comes first, so it is the verdict.
print(int(input()) + 1, flush=True)
while True:
    pass
