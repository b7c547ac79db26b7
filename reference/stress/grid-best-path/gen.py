import random
import sys

random.seed(int(sys.argv[1]))
n = random.randint(1, 15)
print(n)
for _ in range(n):
    print(*[random.randrange(100) for _ in range(n)])
