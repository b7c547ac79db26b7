# Wrong: starts a new segment only once.
input()
a = list(map(int, input().split()))
best = current = a[0]
restarted = False
for x in a[1:]:
    if current < 0 and not restarted:
        current, restarted = 0, True
    current += x
    best = max(best, current)
print(best)
