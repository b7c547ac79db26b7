# Wrong: does not reset the flag between cases.
from itertools import accumulate

ambiguous = False
for _ in range(int(input())):
    n = int(input())
    d = list(map(int, input().split()))
    a = list(accumulate(d))
    for i in range(1, n):
        if 0 < d[i] <= a[i - 1]:
            ambiguous = True
    print(*([-1] if ambiguous else a))
