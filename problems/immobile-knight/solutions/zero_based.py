# Wrong: counts rows and columns from 0.
for _ in range(int(input())):
    n, m = map(int, input().split())
    print(n // 2, m // 2)
