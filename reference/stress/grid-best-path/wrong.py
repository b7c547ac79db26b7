# Wrong: always steps to the larger neighbour.
n = int(input())
grid = [list(map(int, input().split())) for _ in range(n)]
i = j = 0
total = grid[0][0]
while i + j < 2 * n - 2:
    if j == n - 1 or (i < n - 1 and grid[i + 1][j] >= grid[i][j + 1]):
        i += 1
    else:
        j += 1
    total += grid[i][j]
print(total)
