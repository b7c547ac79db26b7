# Wrong: prints the column before the row.
for _ in range(int(input())):
    n, m = map(int, input().split())
    print((m + 1) // 2, (n + 1) // 2)
