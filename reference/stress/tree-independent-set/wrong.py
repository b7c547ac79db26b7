# Wrong: chooses between all even levels and all odd ones.
n = int(input())
weight = [0, *map(int, input().split())]
parent = [0, 0, *map(int, input().split())]
odd = [0] * (n + 1)
total = [weight[1], 0]
for v in range(2, n + 1):
    odd[v] = 1 - odd[parent[v]]
    total[odd[v]] += weight[v]
print(max(total))
