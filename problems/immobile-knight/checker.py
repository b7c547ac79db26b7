"""Accepts any isolated cell, or any cell at all of a board that has no isolated one."""

from __future__ import annotations

from itertools import product

from judge import Reader, WrongAnswer

Cell = tuple[int, int]

KNIGHT_MOVES = ((-2, -1), (-2, 1), (-1, -2), (-1, 2), (1, -2), (1, 2), (2, -1), (2, 1))


def check(test: Reader, output: Reader, answer: Reader) -> None:
    # Boards are small enough to search, so the verdict never depends on the stored answer.
    for number in range(1, test.int() + 1):
        rows, columns = test.ints(2)
        board = f"board {number} ({rows}x{columns})"
        cell = output.int(1, rows, f"row on {board}"), output.int(1, columns, f"column on {board}")
        cells = set(product(range(1, rows + 1), range(1, columns + 1)))
        escapes = reachable(cell, cells)
        isolated = [other for other in cells if not reachable(other, cells)]
        if escapes and isolated:
            raise WrongAnswer(
                f"on {board} a knight can move from {cell} to {min(escapes)}, "
                f"but has no move from {min(isolated)}"
            )


def reachable(cell: Cell, cells: set[Cell]) -> set[Cell]:
    row, column = cell
    return cells & {(row + down, column + right) for down, right in KNIGHT_MOVES}
