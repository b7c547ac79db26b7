"""Checks the layout, the bounds and the parity of a list of deck sizes."""

from judge import Reader


def validate(test: Reader) -> None:
    case_count = test.int(1, 30, "t")
    test.newline()
    for _ in range(case_count):
        card_count = test.int(2, 60, "n")
        if card_count % 2 == 1:
            test.fail(f"n must be even, but is {card_count}")
        test.newline()
