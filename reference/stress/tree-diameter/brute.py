n = int(input())
near = [[] for _ in range(n + 1)]
for _ in range(n - 1):
    u, v = map(int, input().split())
    near[u].append(v)
    near[v].append(u)


def height(u, parent):
    return max([1 + height(v, u) for v in near[u] if v != parent], default=0)


print(max(height(u, 0) for u in range(1, n + 1)))
