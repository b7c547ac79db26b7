n = int(input())
best = [0] * (n + 1)
for _ in range(n):
    for j, x in enumerate(map(int, input().split()), 1):
        best[j] = x + max(best[j], best[j - 1])
print(best[n])
