# Wrong: Dijkstra's algorithm that settles a vertex when it is first pushed.
from heapq import heappop, heappush

n, m = map(int, input().split())
near = [[] for _ in range(n + 1)]
for _ in range(m):
    u, v, w = map(int, input().split())
    near[u].append((v, w))
    near[v].append((u, w))
far = [-1] * (n + 1)
far[1] = 0
heap = [(0, 1)]
while heap:
    d, u = heappop(heap)
    for v, w in near[u]:
        if far[v] < 0:
            far[v] = d + w
            heappush(heap, (far[v], v))
print(*far[1:])
