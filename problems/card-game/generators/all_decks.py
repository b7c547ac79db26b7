"""Prints each of the 30 deck sizes once, in random order. Usage: all_decks.py SEED"""

import random
import sys


def main() -> None:
    random.seed(int(sys.argv[1]))
    sizes = list(range(2, 61, 2))
    random.shuffle(sizes)
    print(len(sizes), *sizes, sep="\n")


if __name__ == "__main__":
    main()
