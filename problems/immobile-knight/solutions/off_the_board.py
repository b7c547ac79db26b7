# Wrong: always prints (2, 2), which is off a board with a side of 1.
for _ in range(int(input())):
    n, m = map(int, input().split())
    print(2, 2)
