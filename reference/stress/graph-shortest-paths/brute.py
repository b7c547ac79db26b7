n, m = map(int, input().split())
edges = [tuple(map(int, input().split())) for _ in range(m)]
far = [10**9] * (n + 1)
far[1] = 0
for _ in range(n):
    for u, v, w in edges:
        far[u], far[v] = min(far[u], far[v] + w), min(far[v], far[u] + w)
print(*[-1 if d == 10**9 else d for d in far[1:]])
