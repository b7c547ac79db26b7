import random


def word(longest):
    return "".join(random.choice("abc") for _ in range(random.randint(1, longest)))


print(word(300))
print(word(5))
