import random
import sys

random.seed(int(sys.argv[1]))
n = 2 * random.randint(1, 8)
print(n)
print("".join(random.choices("()[]", k=n)))
