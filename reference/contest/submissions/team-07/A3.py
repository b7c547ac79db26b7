for _ in range(int(input())):
    n, m = map(int, input().split())
    print(min(n, 2), min(m, 2))
