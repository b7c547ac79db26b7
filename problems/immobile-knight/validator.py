"""Checks the layout and the bounds of a list of boards."""

from judge import Reader


def validate(test: Reader) -> None:
    board_count = test.int(1, 64, "t")
    test.newline()
    for _ in range(board_count):
        test.int(1, 8, "n")
        test.space()
        test.int(1, 8, "m")
        test.newline()
