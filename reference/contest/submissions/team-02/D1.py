n = int(input())
board = [input().strip() for _ in range(n)]
kings = [(r, c) for r in range(n) for c in range(n) if board[r][c] == "K"]
pieces = {(r, c) for r in range(n) for c in range(n) if board[r][c] == "o"}


def walk(r, c):
    left = set(pieces)
    path = [(r, c)]
    while left:
        for dr, dc in (-1, -1), (-1, 1), (1, -1), (1, 1):
            nr, nc = r + 2 * dr, c + 2 * dc
            if not (0 <= nr < n and 0 <= nc < n):
                continue
            if (r + dr, c + dc) in left and board[nr][nc] == "+":
                left.remove((r + dr, c + dc))
                r, c = nr, nc
                path.append((r, c))
                break
        else:
            return None
    return path


def can_start(r, c):
    return any((r + dr, c + dc) in pieces for dr in (-1, 1) for dc in (-1, 1))


for king in [king for king in kings if can_start(*king)][:1]:
    path = walk(*king)
    if path:
        for r, c in path:
            print(r + 1, c + 1)
        break
else:
    print("impossible")
