for _ in range(int(input())):
    n, m = map(int, input().split())
    cells = [(r, c) for r in range(1, n + 1) for c in range(1, m + 1)]
    isolated = [(r, c) for r, c in cells if all(abs((r - y) * (c - x)) != 2 for y, x in cells)]
    print(*(isolated or cells)[-1])
