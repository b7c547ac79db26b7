from math import comb

MOD = 998244353


def wins(n):
    if n == 2:
        return 1, 0
    first, second = wins(n - 2)
    return comb(n - 1, n // 2) + second, comb(n - 2, n // 2) + first


for _ in range(int(input())):
    first, second = wins(int(input()))
    print(first % MOD, second % MOD, 1)
