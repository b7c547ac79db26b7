# Wrong: moves only right and down.
n, m = map(int, input().split())
grid = [input() for _ in range(n)]
seen = set()


def visit(i, j):
    if 0 <= i < n and 0 <= j < m and grid[i][j] == "." and (i, j) not in seen:
        seen.add((i, j))
        for down, right in (0, 1), (1, 0):
            visit(i + down, j + right)


visit(0, 0)
print("YES" if (n - 1, m - 1) in seen else "NO")
