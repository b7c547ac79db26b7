for _ in range(int(input())):
    n, m = map(int, input().split())
    print(n // 2, m // 2)
