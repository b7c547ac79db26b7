n = int(input())
squares = {"-": set(), "+": set(), "K": set(), "o": set()}
for r in range(1, n + 1):
    for c, symbol in enumerate(input().strip(), 1):
        squares[symbol].add((r, c))


def euler_trail(king):
    """Hierholzer's algorithm. Returns None if no trail from the king takes every piece."""
    pieces = set(squares["o"])
    empty = squares["+"] | {king}
    ends = {king}  # squares of odd degree, counting the start as one more jump
    stack, trail = [king], []
    while stack:
        r, c = stack[-1]
        for dr, dc in (-1, -1), (-1, 1), (1, -1), (1, 1):
            crossed, landing = (r + dr, c + dc), (r + 2 * dr, c + 2 * dc)
            if crossed in pieces and landing in empty:
                pieces.remove(crossed)
                ends ^= {(r, c), landing}
                stack.append(landing)
                break
        else:
            trail.append(stack.pop())
    if not pieces and len(ends) == 1:
        return reversed(trail)
    return None


for king in sorted(squares["K"]):
    trail = euler_trail(king)
    if trail:
        for r, c in trail:
            print(r, c)
        break
else:
    print("impossible")
