import random
import sys

random.seed(int(sys.argv[1]))
n = random.randint(2, 60)
label = list(range(1, n + 1))
random.shuffle(label)
edges = [(label[random.randint(0, i - 1)], label[i]) for i in range(1, n)]
random.shuffle(edges)
print(n)
for u, v in edges:
    print(u, v)
