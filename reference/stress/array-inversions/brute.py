n = int(input())
p = list(map(int, input().split()))
print(sum(p[i] > p[j] for j in range(n) for i in range(j)))
