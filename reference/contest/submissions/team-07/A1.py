for _ in range(int(input())):
    n = int(input())
    m = int(input())
    print(min(n, 2), min(m, 2))
