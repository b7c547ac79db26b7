"""Prints each of the 64 boards once, in random order. Usage: all_boards.py SEED"""

import random
import sys
from itertools import product


def main() -> None:
    random.seed(int(sys.argv[1]))
    boards = list(product(range(1, 9), repeat=2))
    random.shuffle(boards)
    print(len(boards))
    for rows, columns in boards:
        print(rows, columns)


if __name__ == "__main__":
    main()
