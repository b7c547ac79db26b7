# Wrong: counts jumps but never removes a piece, so it can jump the same one again.
n = int(input())
board = [input().strip() for _ in range(n)]
kings = [(r, c) for r in range(n) for c in range(n) if board[r][c] == "K"]
pieces = {(r, c) for r in range(n) for c in range(n) if board[r][c] == "o"}


def walk(r, c):
    path = [(r, c)]
    while len(path) <= len(pieces):
        steps = [(-1, -1), (-1, 1), (1, -1), (1, 1)]
        steps.sort(key=lambda step: (r + 2 * step[0], c + 2 * step[1]) in path)
        for dr, dc in steps:
            nr, nc = r + 2 * dr, c + 2 * dc
            if not (0 <= nr < n and 0 <= nc < n):
                continue
            if (r + dr, c + dc) in pieces and (board[nr][nc] == "+" or (nr, nc) == path[0]):
                r, c = nr, nc
                path.append((r, c))
                break
        else:
            return None
    return path


for king in kings:
    path = walk(*king)
    if path:
        for r, c in path:
            print(r + 1, c + 1)
        break
else:
    print("impossible")
