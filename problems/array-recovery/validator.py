"""Checks the layout and the bounds of a list of step arrays."""

from judge import Reader


def validate(test: Reader) -> None:
    case_count = test.int(1, 100, "t")
    test.newline()
    for _ in range(case_count):
        length = test.int(1, 100, "n")
        test.newline()
        test.ints(length, 0, 100, "d")
        test.newline()
