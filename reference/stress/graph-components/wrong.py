# Wrong: a union hangs the vertex itself under the other root, and not its root.
n, m = map(int, input().split())
parent = list(range(n + 1))


def find(u):
    return u if parent[u] == u else find(parent[u])


for _ in range(m):
    u, v = map(int, input().split())
    if find(u) != find(v):
        parent[u] = find(v)
print(len({find(u) for u in range(1, n + 1)}))
