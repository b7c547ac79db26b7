import random
import sys

random.seed(int(sys.argv[1]))
n = random.randint(2, 30)
m = random.randint(1, min(60, n * (n - 1) // 2))
edges = set()
print(n, m)
while len(edges) < m:
    u, v = random.randint(1, n), random.randint(1, n)
    if u == v or (u, v) in edges or (v, u) in edges:
        continue
    edges.add((u, v))
    print(u, v, random.randint(1, 100))
