# Brute force: plays out every deal, which is quick only up to about n = 12.
from itertools import combinations


def outcome(leader, other):
    """1 if the leader wins, 0 for a draw, -1 if the leader loses."""
    if not leader:
        return 0
    best = -1
    for card in leader:
        replies = (-outcome(other - {reply}, leader - {card}) for reply in other if reply > card)
        best = max(best, min(replies, default=1))
        if best == 1:
            break
    return best


for _ in range(int(input())):
    n = int(input())
    deck = set(range(1, n + 1))
    counts = {1: 0, -1: 0, 0: 0}
    for hand in combinations(deck, n // 2):
        counts[outcome(set(hand), deck - set(hand))] += 1
    print(*(count % 998244353 for count in counts.values()))
