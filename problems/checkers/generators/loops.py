"""Prints a board tiled with loops of four jumps, with one flaw that rules out a win.

Each flaw gets past a different shortcut that a backtracking search might try first.
"""

from __future__ import annotations

import argparse
import random

from board import Board, Square, between, diagonal_neighbours, loop_corners

FLAWS = {
    "border": "one piece stands on the border",
    "king": "a second king stands on a loop",
    "island": "one loop is cut off from the others (needs N of 14 or more)",
    "ends": "four squares have an odd number of jumps",
    "start": "two squares have an odd number of jumps, and the king is on neither",
}


def build(size: int, flaw: str) -> Board:
    board = Board(size)
    first_row, first_column = random.choice([(2, 3), (3, 2)])
    # Loops four squares apart share corners but no pieces, so every corner has even degree.
    centres = [
        (row, column)
        for row in range(first_row, size - 2, 4)
        for column in range(first_column, size - 2, 4)
    ]
    if flaw == "island":
        row, column = centres[-1]
        centres.remove((row - 4, column))
        centres.remove((row, column - 4))
    for centre in centres:
        board.put("o", diagonal_neighbours(centre))

    # The last loop holds the flaw, so the king starts on another.
    flawed = loop_corners(centres[-1])
    home = random.choice(centres[: len(centres) // 2])
    king, neighbour = loop_corners(home)[:2]
    board.put("K", [king])
    add_flaw(board, flaw, flawed, between(king, neighbour))
    return board


def add_flaw(board: Board, flaw: str, corners: list[Square], piece_by_king: Square) -> None:
    if flaw == "border":
        board.put_one("o", board.empty_border())
    if flaw == "king":
        board.put_one("K", corners)
    if flaw in ("ends", "start"):
        board.put("+", [between(corners[2], corners[3])])
    if flaw == "ends":
        board.put("+", [piece_by_king])


def main() -> None:
    flaw_help = "; ".join(f"{name}: {meaning}" for name, meaning in FLAWS.items())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--n", type=int, required=True, help="side of the board, 10 or more")
    parser.add_argument("--flaw", choices=FLAWS, required=True, help=flaw_help)
    parser.add_argument("--seed", type=int, required=True)
    args = parser.parse_args()
    random.seed(args.seed)
    print(build(args.n, args.flaw))


if __name__ == "__main__":
    main()
