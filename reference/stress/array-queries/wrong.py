# Wrong: an assignment updates the Fenwick tree but not the array behind it.
n, q = map(int, input().split())
a = list(map(int, input().split()))
tree = [0] * (n + 1)


def add(i, amount):
    while i <= n:
        tree[i] += amount
        i += i & -i


def prefix(i):
    return tree[i] + prefix(i - (i & -i)) if i else 0


for i, x in enumerate(a, 1):
    add(i, x)
for _ in range(q):
    kind, x, y = map(int, input().split())
    if kind == 1:
        add(x, y - a[x - 1])
    else:
        print(prefix(y) - prefix(x - 1))
