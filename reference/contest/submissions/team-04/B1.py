from itertools import islice


def arrays(d, a):
    if len(a) == len(d):
        yield a
        return
    for value in {a[-1] - d[len(a)], a[-1] + d[len(a)]}:
        if value >= 0:
            yield from arrays(d, a + [value])


for _ in range(int(input())):
    input()
    d = list(map(int, input().split()))
    found = list(islice(arrays(d, d[:1]), 2))
    print(*(found[0] if len(found) == 1 else [-1]))
