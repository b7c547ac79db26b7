# Wrong: forgets that the players swap roles after each round.
from math import comb

MOD = 998244353


def wins(n):
    if n == 2:
        return 1, 0
    first, second = wins(n - 2)
    return comb(n - 1, n // 2) + first, comb(n - 2, n // 2) + second


for _ in range(int(input())):
    first, second = wins(int(input()))
    print(first % MOD, second % MOD, 1)
