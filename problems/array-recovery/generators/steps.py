"""Prints step arrays of chosen kinds, since uniformly random ones are nearly always ambiguous."""

from __future__ import annotations

import argparse
import random
from itertools import accumulate

KINDS = {
    "uniform": "independent random steps",
    "unique": "only one array fits",
    "tie": "one step can go down, and only to exactly 0",
    "dip": "one step can go down",
    "last": "only the last step can go down",
    "max": "every step is the largest allowed",
}


def unique_steps(length: int, max_step: int) -> list[int]:
    """Each step is 0 or exceeds the sum so far, so only a few can be positive."""
    steps = [0] * length
    rise_count = random.randint(0, min(length, max_step.bit_length()))
    total = 0
    for position in sorted(random.sample(range(length), rise_count)):
        if total >= max_step:
            break
        # A low ceiling leaves room for further rises.
        ceiling = random.choice([total + 1, min(2 * total + 2, max_step), max_step])
        steps[position] = random.randint(total + 1, ceiling)
        total += steps[position]
    return steps


def make_steps(kind: str, length: int, max_step: int) -> list[int]:
    if kind == "uniform":
        return [random.randint(0, max_step) for _ in range(length)]
    if kind == "max":
        return [max_step] * length
    steps = unique_steps(length, max_step)
    values = list(accumulate(steps))
    # Going down takes a positive value to start from, and reaching 0 takes a small one.
    positions = [
        position
        for position, before in enumerate(values[:-1], 1)
        if before > 0 and (kind != "tie" or before <= max_step)
    ]
    if kind == "unique" or not positions:
        return steps
    position = positions[-1] if kind == "last" else random.choice(positions)
    before = values[position - 1]
    step = before if kind == "tie" else random.randint(1, min(before, max_step))
    # Zeros after it leave this step as the only evidence.
    return steps[:position] + [step] + [0] * (length - position - 1)


def main() -> None:
    kind_help = "; ".join(f"{name}: {meaning}" for name, meaning in KINDS.items())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--t", type=int, nargs=2, default=[100, 100], help="range of t")
    parser.add_argument("--n", type=int, nargs=2, default=[100, 100], help="range of n")
    parser.add_argument("--max-d", type=int, default=100, help="largest step")
    parser.add_argument("--kinds", choices=KINDS, nargs="+", required=True, help=kind_help)
    parser.add_argument("--seed", type=int, required=True)
    args = parser.parse_args()
    random.seed(args.seed)
    case_count = random.randint(*args.t)
    print(case_count)
    for _ in range(case_count):
        length = random.randint(*args.n)
        print(length)
        print(*make_steps(random.choice(args.kinds), length, args.max_d))


if __name__ == "__main__":
    main()
