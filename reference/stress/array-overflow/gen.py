import random
import time

random.seed(time.time())
n = random.randint(1, 1000)
print(n)
for _ in range(n):
    print(random.randint(1, 10**9), end=" ")
print()
