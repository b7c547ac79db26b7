"""Prints a small board of any kind, for stress tests. Usage: small.py SEED"""

import random
import sys

from walk import FLAWS, build

# Most boards offer no good place for a border piece or an island, so those get more tries.
WEIGHTED_FLAWS = [*FLAWS, *["none", "border", "island"] * 4]


def main() -> None:
    random.seed(int(sys.argv[1]))
    size = random.randint(4, 10)
    # Short paths leave room for an island.
    jumps = random.randint(1, random.choice([2, size]))
    idle_kings = random.randint(0, size // 2)
    flaw = random.choice(WEIGHTED_FLAWS)
    print(build(size, jumps, idle_kings, flaw))


if __name__ == "__main__":
    main()
