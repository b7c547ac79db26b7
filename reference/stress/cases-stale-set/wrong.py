# Wrong: the set of values is not cleared between cases.
present = set()
for _ in range(int(input())):
    input()
    a = list(map(int, input().split()))
    present.update(a)
    print(sum(x + 1 in present for x in a))
