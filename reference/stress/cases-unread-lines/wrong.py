# Wrong: answers as soon as it knows, and leaves the rest of the case unread.
def solve():
    low, high = 1, 100
    for _ in range(int(input())):
        a, b = map(int, input().split())
        low, high = max(low, a), min(high, b)
        if low > high:
            return "NO"
    return "YES"


for _ in range(int(input())):
    print(solve())
