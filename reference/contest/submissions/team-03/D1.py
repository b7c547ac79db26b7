n = int(input())
board = [input() for _ in range(n)]
kings = [(r, c) for r in range(n) for c in range(n) if board[r][c] == "K"]
for r, c in kings:
    while board[r + n][c + 1] == "o":
        r, c = r + 2, c + 2
print("impossible")
