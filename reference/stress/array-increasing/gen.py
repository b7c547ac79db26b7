from random import randint

n = randint(50, 200) if randint(0, 3) else randint(1, 50)
print(n)
print(" ".join(str(randint(1, 1000)) for _ in range(n)))
