"""secret.py LARGEST SEED: a random n up to LARGEST, and a random secret."""

import random
import sys

largest, seed = map(int, sys.argv[1:])
random.seed(seed)
n = random.randint(1, largest)
print(n, random.randint(1, n))
