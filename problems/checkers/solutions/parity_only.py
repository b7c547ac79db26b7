# Wrong: checks the parity of the degrees, but not that the pieces are connected.
n = int(input())
board = [input().strip() for _ in range(n)]
cells = [(r, c) for r in range(n) for c in range(n)]
pieces = [(r, c) for r, c in cells if board[r][c] == "o"]


def trail_from(king):
    empty = {(r, c) for r, c in cells if board[r][c] == "+"} | {king}
    graph = {square: [] for square in empty}
    for r, c in pieces:
        for a, b in ((r - 1, c - 1), (r + 1, c + 1)), ((r - 1, c + 1), (r + 1, c - 1)):
            on_lattice = (a[0] - king[0]) % 2 == 0 and (sum(a) - sum(king)) % 4 == 0
            if on_lattice and a in empty and b in empty:
                graph[a].append(b)
                graph[b].append(a)
                break
        else:
            return None
    if sum(len(graph[square]) % 2 for square in empty - {king}) > 1:
        return None
    stack, trail = [king], []
    while stack:
        if graph[stack[-1]]:
            landing = graph[stack[-1]].pop()
            graph[landing].remove(stack[-1])
            stack.append(landing)
        else:
            trail.append(stack.pop())
    return trail[::-1]


for r, c in cells:
    trail = board[r][c] == "K" and trail_from((r, c))
    if trail:
        for row, column in trail:
            print(row + 1, column + 1)
        break
else:
    print("impossible")
