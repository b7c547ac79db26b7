# Wrong: takes a corner to be the most cramped cell, which fails on 2x3, 3x2 and 3x3.
for _ in range(int(input())):
    n, m = map(int, input().split())
    print(1, 1)
