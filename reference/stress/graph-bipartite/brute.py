n, m = map(int, input().split())
near = [[] for _ in range(n + 1)]
for _ in range(m):
    u, v = map(int, input().split())
    near[u].append(v)
    near[v].append(u)
side = {}


def paint(u, colour):
    if u in side:
        return side[u] == colour
    side[u] = colour
    return all(paint(v, 1 - colour) for v in near[u])


print("YES" if all(u in side or paint(u, 0) for u in range(1, n + 1)) else "NO")
