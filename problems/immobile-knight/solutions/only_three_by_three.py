# Wrong: treats 3x3 specially, but forgets 2x3 and 3x2.
for _ in range(int(input())):
    n, m = map(int, input().split())
    print("2 2" if n == m == 3 else "1 1")
