"""Prints random boards, which may repeat."""

import argparse
import random


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--min-t", type=int, default=1, help="fewest boards")
    parser.add_argument("--max-t", type=int, default=64, help="most boards")
    parser.add_argument("--max-side", type=int, default=8, help="most rows and most columns")
    parser.add_argument("--seed", type=int, required=True)
    args = parser.parse_args()
    random.seed(args.seed)
    board_count = random.randint(args.min_t, args.max_t)
    print(board_count)
    for _ in range(board_count):
        print(random.randint(1, args.max_side), random.randint(1, args.max_side))


if __name__ == "__main__":
    main()
