"""The board that the generators build. Rows and columns count from 0."""

from __future__ import annotations

import random

Square = tuple[int, int]

DIAGONALS = ((-1, -1), (-1, 1), (1, -1), (1, 1))


def between(start: Square, landing: Square) -> Square:
    return (start[0] + landing[0]) // 2, (start[1] + landing[1]) // 2


def diagonal_neighbours(square: Square, distance: int = 1) -> list[Square]:
    row, column = square
    return [(row + down * distance, column + right * distance) for down, right in DIAGONALS]


def loop_corners(centre: Square) -> list[Square]:
    """Where a king stands as it captures the four diagonal neighbours of `centre`."""
    row, column = centre
    return [(row - 2, column), (row, column + 2), (row + 2, column), (row, column - 2)]


class Board:
    def __init__(self, size: int) -> None:
        self.size = size
        self.symbols = {
            (row, column): "+"
            for row in range(size)
            for column in range(size)
            if (row + column) % 2 == 1
        }

    def __str__(self) -> str:
        lines = range(self.size)
        rows = ("".join(self.symbols.get((row, column), "-") for column in lines) for row in lines)
        return "\n".join([str(self.size), *rows])

    def holding(self, symbol: str) -> list[Square]:
        return [square for square, held in self.symbols.items() if held == symbol]

    def empty_border(self) -> list[Square]:
        """A piece on one of these squares can never be captured."""
        return [square for square in self.holding("+") if 0 in square or self.size - 1 in square]

    def landings(self, square: Square) -> list[Square]:
        """The empty squares one jump away, whether or not there is a piece to jump over."""
        return [far for far in diagonal_neighbours(square, 2) if self.symbols.get(far) == "+"]

    def put(self, symbol: str, squares: list[Square]) -> None:
        self.symbols.update(dict.fromkeys(squares, symbol))

    def put_one(self, symbol: str, candidates: list[Square]) -> None:
        """Puts `symbol` on a random candidate. A small board may offer none."""
        if candidates:
            self.symbols[random.choice(candidates)] = symbol

    def count_wins(self, king: Square, piece_count: int) -> int:
        """Tries every turn, so it suits boards with few loops only.

        The validator decides by Euler's condition instead, which keeps it an independent check.
        """
        if piece_count == 0:
            return 1
        wins = 0
        standing, self.symbols[king] = self.symbols[king], "+"
        for landing in self.landings(king):
            crossed = between(king, landing)
            if self.symbols[crossed] == "o":
                self.symbols[crossed] = "+"
                wins += self.count_wins(landing, piece_count - 1)
                self.symbols[crossed] = "o"
        self.symbols[king] = standing
        return wins
