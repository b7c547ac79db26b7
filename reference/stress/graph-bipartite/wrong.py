# Wrong: looks only at the component of vertex 1.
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


print("YES" if paint(1, 0) else "NO")
