# Wrong: compares each step with the step before it, not with the value before it.
from itertools import accumulate

for _ in range(int(input())):
    n = int(input())
    d = list(map(int, input().split()))
    positive = [step for step in d if step > 0]
    if any(step <= before for before, step in zip(positive, positive[1:])):
        print(-1)
    else:
        print(*accumulate(d))
