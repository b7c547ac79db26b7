# Wrong: the loop stops one step short, so the last step is never tested.
from itertools import accumulate

for _ in range(int(input())):
    n = int(input())
    d = list(map(int, input().split()))
    a = list(accumulate(d))
    if any(0 < d[i] <= a[i - 1] for i in range(1, n - 1)):
        print(-1)
    else:
        print(*a)
