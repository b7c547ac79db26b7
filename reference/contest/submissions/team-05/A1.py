t = int(input())
n, m = map(int, input().split())
while t > 0:
    print("%d %d\n" % (min(n, 2), min(m, 2)) * 10000)
