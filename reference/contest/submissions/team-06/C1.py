MOD = 998244353

for _ in range(int(input())):
    n = int(input())
    # (cards that the first player holds, winner or None) -> number of ways
    ways = {(0, None): 1}
    for rank in range(n):
        drawn_owner = 0 if rank % 4 in (1, 2) else 1
        following = {}
        for (held, winner), count in ways.items():
            for owner in 0, 1:
                decides = winner is None and owner != drawn_owner
                state = held + (owner == 0), owner if decides else winner
                following[state] = (following.get(state, 0) + count) % MOD
        ways = following
    print(*(ways.get((n // 2, winner), 0) for winner in (0, 1, None)))
