for _ in range(int(input())):
    n, m = map(int, input().split())
    print((n + 1) // 2, (m + 1) // 2)
