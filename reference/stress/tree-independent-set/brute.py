n = int(input())
taken = [0, *map(int, input().split())]
parent = [0, 0, *map(int, input().split())]
left = [0] * (n + 1)
for v in range(n, 1, -1):
    taken[parent[v]] += left[v]
    left[parent[v]] += max(taken[v], left[v])
print(max(taken[1], left[1]))
