import random
import sys

random.seed(int(sys.argv[1]))
n = random.randint(1, 50)
q = random.randint(1, 50)
print(n, q)
print(*[random.randint(0, 100) for _ in range(n)])
for _ in range(q):
    if random.random() < 0.5:
        print(1, random.randint(1, n), random.randint(0, 100))
    else:
        left = random.randint(1, n)
        print(2, left, random.randint(left, n))
