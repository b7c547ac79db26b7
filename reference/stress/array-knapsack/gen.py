import random
import sys

rng = random.Random(sys.argv[1])


def r(a, b):
    return rng.randint(a, b)


n, capacity = r(1, 30), r(1, 200)
print(n, capacity)
print(*[r(1, 50) for _ in range(n)])
print(*[r(1, 1000) for _ in range(n)])
