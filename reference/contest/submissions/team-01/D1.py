n = int(input())
board = [list(input().strip()) for _ in range(n)]
total = sum(row.count("o") for row in board)


def search(path):
    if len(path) == total + 1:
        return True
    r, c = path[-1]
    for dr, dc in (-1, -1), (-1, 1), (1, -1), (1, 1):
        nr, nc = r + 2 * dr, c + 2 * dc
        if not (0 <= nr < n and 0 <= nc < n):
            continue
        if board[r + dr][c + dc] == "o" and board[nr][nc] == "+":
            board[r + dr][c + dc] = "+"
            path.append((nr, nc))
            if search(path):
                return True
            path.pop()
            board[r + dr][c + dc] = "o"
    return False


def solve():
    kings = [(r, c) for r in range(n) for c in range(n) if board[r][c] == "K"]
    for r, c in kings:
        board[r][c] = "+"
        path = [(r, c)]
        if search(path):
            return "\n".join(f"{r + 1} {c + 1}" for r, c in path)
        board[r][c] = "K"
    return "impossible"


print(solve())
