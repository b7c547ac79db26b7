for _ in range(int(input())):
    n, m = map(int, input().split())
    print(1, 1)
