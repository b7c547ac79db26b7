import random as rd

t = rd.randint(1, 20)
print(t)
for _ in range(t):
    n = rd.randint(1, 10)
    print(n)
    for _ in range(n):
        print(*sorted([rd.randint(1, 100), rd.randint(1, 100)]))
