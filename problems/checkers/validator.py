"""Checks the layout of a board and the promise that it has at most one winning turn."""

from __future__ import annotations

from judge import Reader

Square = tuple[int, int]

DIAGONALS = ((-1, -1), (-1, 1), (1, -1), (1, 1))


def validate(test: Reader, max_n: str = "30", max_wins: str = "1") -> None:
    size = test.int(4, int(max_n), "N")
    test.newline()
    squares = read_squares(test, size)
    if not squares["K"] or not squares["o"]:
        test.fail("the board needs at least one K and one o")

    wins = 0
    for king in sorted(squares["K"]):
        degrees = count_jumps(king, squares["o"], squares["+"] | {king})
        if not has_winning_turn(king, degrees, len(squares["o"])):
            continue
        # A turn that repeats no square stands on one square more than it makes jumps.
        if len(degrees) != len(squares["o"]) + 1:
            test.fail(f"the king on {king} wins through a loop, which it can walk both ways")
        wins += 1
    if wins > int(max_wins):
        test.fail(f"the number of winning kings is {wins}, but may be at most {max_wins}")


def read_squares(test: Reader, size: int) -> dict[str, set[Square]]:
    """The squares of the board, by the character that they hold."""
    squares: dict[str, set[Square]] = {symbol: set() for symbol in "-+Ko"}
    for row in range(1, size + 1):
        symbols = test.token(f"[-+Ko]{{{size}}}", f"row {row}")
        for column, symbol in enumerate(symbols, 1):
            unused = (row + column) % 2 == 0
            if unused != (symbol == "-"):
                kind = "unused" if unused else "playable"
                test.fail(f"square ({row}, {column}) is {kind}, but holds '{symbol}'")
            squares[symbol].add((row, column))
        test.newline()
    return squares


def count_jumps(king: Square, pieces: set[Square], empty: set[Square]) -> dict[Square, int]:
    """For each square that the king can reach, the number of jumps that leave it."""
    degrees: dict[Square, int] = {}
    pending = [king]
    while pending:
        row, column = square = pending.pop()
        if square in degrees:
            continue
        landings = [
            landing
            for down, right in DIAGONALS
            if (row + down, column + right) in pieces
            and (landing := (row + 2 * down, column + 2 * right)) in empty
        ]
        degrees[square] = len(landings)
        pending += landings
    return degrees


def has_winning_turn(king: Square, degrees: dict[Square, int], piece_count: int) -> bool:
    """Euler's condition. A king can cross a piece along only one diagonal, so pieces are edges."""
    reaches_every_piece = sum(degrees.values()) == 2 * piece_count
    forced_ends = sum(degree % 2 for square, degree in degrees.items() if square != king)
    return reaches_every_piece and forced_ends <= 1
