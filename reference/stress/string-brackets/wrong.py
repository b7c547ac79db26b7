# Wrong: balances each kind of bracket by itself.
input()
depth = {"(": 0, "[": 0}
good = True
for c in input():
    opening = {")": "(", "]": "["}.get(c, c)
    depth[opening] += 1 if c == opening else -1
    good = good and depth[opening] >= 0
print("YES" if good and not any(depth.values()) else "NO")
