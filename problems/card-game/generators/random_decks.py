"""Prints random deck sizes, which may repeat."""

import argparse
import random


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--t", type=int, nargs=2, default=[30, 30], help="range of t")
    parser.add_argument("--n", type=int, nargs=2, default=[2, 60], help="range of n; both even")
    parser.add_argument("--seed", type=int, required=True)
    args = parser.parse_args()
    random.seed(args.seed)
    smallest, largest = args.n
    case_count = random.randint(*args.t)
    print(case_count)
    for _ in range(case_count):
        print(2 * random.randint(smallest // 2, largest // 2))


if __name__ == "__main__":
    main()
