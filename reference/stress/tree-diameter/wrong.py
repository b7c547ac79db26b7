# Wrong: takes the longest path to pass through vertex 1.
n = int(input())
near = [[] for _ in range(n + 1)]
for _ in range(n - 1):
    u, v = map(int, input().split())
    near[u].append(v)
    near[v].append(u)


def height(u, parent):
    return max([1 + height(v, u) for v in near[u] if v != parent], default=0)


print(sum(sorted(1 + height(v, 1) for v in near[1])[-2:]))
