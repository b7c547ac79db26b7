# Wrong: tries only the four moves that go down the board.
MOVES = (1, -2), (1, 2), (2, -1), (2, 1)

for _ in range(int(input())):
    n, m = map(int, input().split())
    cells = [(r, c) for r in range(1, n + 1) for c in range(1, m + 1)]
    stuck = [(r, c) for r, c in cells if all((r + y, c + x) not in cells for y, x in MOVES)]
    print(*(stuck or cells)[-1])
