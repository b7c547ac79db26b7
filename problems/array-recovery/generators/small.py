"""Prints a few short arrays of small steps, for stress tests. Usage: small.py SEED"""

import random
import sys


def main() -> None:
    random.seed(int(sys.argv[1]))
    case_count = random.randint(1, 4)
    print(case_count)
    for _ in range(case_count):
        length = random.randint(1, 5)
        print(length)
        print(*(random.randint(0, 8) for _ in range(length)))


if __name__ == "__main__":
    main()
