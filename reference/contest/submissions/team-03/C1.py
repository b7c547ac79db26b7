from math import comb

MOD = 998244353
factorial = [1] * 50_000_000
for i in range(1, len(factorial)):
    factorial[i] = factorial[i - 1] * i % MOD

for _ in range(int(input())):
    n = int(input())
    print(comb(n - 1, n // 2) % MOD, factorial[n - 2], 1)
