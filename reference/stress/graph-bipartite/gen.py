import random
import sys

random.seed(int(sys.argv[1]))
n = random.randint(1, 25)
edges = [(u, v) for u in range(1, n + 1) for v in range(u + 1, n + 1) if random.random() < 0.12]
print(n, len(edges))
for u, v in edges:
    print(u, v)
