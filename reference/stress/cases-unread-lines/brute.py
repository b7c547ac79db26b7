for _ in range(int(input())):
    segments = [tuple(map(int, input().split())) for _ in range(int(input()))]
    print("YES" if max(a for a, b in segments) <= min(b for a, b in segments) else "NO")
