import random
import sys

random.seed(int(sys.argv[1]))
t = random.randint(1, 30)
print(t)
for _ in range(t):
    n = random.randint(1, 20)
    print(n)
    print(*random.sample(range(1, 1001), n))
