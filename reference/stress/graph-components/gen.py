import random
import sys

random.seed(int(sys.argv[1]))
n = random.randint(2, 40)
pairs = [(u, v) for u in range(1, n + 1) for v in range(1, u)]
m = random.randint(0, min(len(pairs), 50))
print(n, m)
for u, v in random.sample(pairs, m):
    print(u, v)
