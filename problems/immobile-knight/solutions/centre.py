# Only strips and boards up to 3x3 have isolated cells, and on those the centre is one.
for _ in range(int(input())):
    n, m = map(int, input().split())
    print((n + 1) // 2, (m + 1) // 2)
