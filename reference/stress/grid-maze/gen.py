import random
import sys

random.seed(int(sys.argv[1]))
n, m = random.randint(1, 12), random.randint(1, 12)
print(n, m)
for i in range(n):
    print("".join("#" if random.random() < 0.25 else "." for j in range(m)))
