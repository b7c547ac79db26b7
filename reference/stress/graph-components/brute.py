n, m = map(int, input().split())
name = list(range(n + 1))
for _ in range(m):
    old, new = (name[int(end)] for end in input().split())
    name = [new if one == old else one for one in name]
print(len(set(name[1:])))
