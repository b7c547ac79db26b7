"""Prints a board made from one winning turn, idle kings, and optionally a flaw that spoils it."""

from __future__ import annotations

import argparse
import random

from board import Board, Square, between, diagonal_neighbours, loop_corners

FLAWS = {
    "none": "the turn wins",
    "king": "another king stands on the path",
    "piece": "an opposing piece stands on the path",
    "stray": "there is one more piece, anywhere",
    "border": "there is one more piece, on the border",
    "branch": "there is one more piece, next to the path",
    "middle": "the king starts in the middle of the path",
    "relay": "a second king would have to finish the job",
    "island": "four more pieces form a loop away from the path",
}


def random_path(board: Board, jumps: int, tight: bool) -> list[Square]:
    """A path that repeats no square, of `jumps` jumps unless it gets stuck first."""
    path = [random.choice(board.holding("+"))]

    def exits(square: Square) -> list[Square]:
        return [landing for landing in board.landings(square) if landing not in path]

    while len(path) <= jumps and (options := exits(path[-1])):
        options = [square for square in options if exits(square)] or options
        if tight:
            # Warnsdorff's rule: taking cramped squares first leaves room for a long path.
            fewest = min(len(exits(square)) for square in options)
            options = [square for square in options if len(exits(square)) == fewest]
        path.append(random.choice(options))
    return path


def add_idle_kings(board: Board, path: list[Square], count: int) -> None:
    """Adds kings that may capture some pieces, but neither win nor block the path."""
    spare = [square for square in board.holding("+") if square not in path]
    for square in random.sample(spare, min(count, len(spare))):
        if not board.count_wins(square, len(path) - 1):
            board.put("K", [square])


def add_island(board: Board, path: list[Square]) -> None:
    spare = set(board.holding("+")) - set(path)
    start_row, start_column = path[0]
    # On the king's own lattice, only a test of connectivity tells the loop from the path.
    centres = [
        (row, column)
        for row, column in board.symbols
        if (row - start_row) % 2 == 0
        and (row + column - start_row - start_column) % 4 == 2
        and spare.issuperset(loop_corners((row, column)) + diagonal_neighbours((row, column)))
    ]
    if centres:
        board.put("o", diagonal_neighbours(random.choice(centres)))


def add_flaw(board: Board, path: list[Square], flaw: str) -> None:
    if flaw == "king":
        board.put_one("K", path[1:])
    elif flaw == "piece":
        board.put_one("o", path[1:])
    elif flaw == "stray":
        board.put_one("o", board.holding("+"))
    elif flaw == "border":
        # Next to the end of the path, the piece invites a last jump off the board.
        border = board.empty_border()
        inviting = [square for square in diagonal_neighbours(path[-1]) if square in border]
        board.put_one("o", inviting or border)
    elif flaw == "branch":
        crossed = [between(square, far) for square in path[:-1] for far in board.landings(square)]
        board.put_one("o", [square for square in crossed if board.symbols[square] == "+"])
    elif flaw == "middle" and len(path) > 2:
        board.put("+", path[:1])
        board.put_one("K", path[1:-1])
    elif flaw == "relay" and len(path) > 3:
        handover = random.randint(2, len(path) - 2)
        board.put("+", [between(path[handover - 1], path[handover])])
        board.put("K", [path[handover]])
    elif flaw == "island":
        add_island(board, path)


def keep_promise(board: Board) -> None:
    """A flaw may close a loop and so allow several wins. More pieces put an end to that."""
    while True:
        piece_count = len(board.holding("o"))
        if sum(board.count_wins(king, piece_count) for king in board.holding("K")) <= 1:
            return
        board.put_one("o", board.holding("+"))


def build(size: int, jumps: int, idle_kings: int, flaw: str, tight: bool = False) -> Board:
    board = Board(size)
    path = random_path(board, jumps, tight)
    board.put("K", path[:1])
    board.put("o", [between(start, landing) for start, landing in zip(path, path[1:])])
    add_idle_kings(board, path, idle_kings)
    add_flaw(board, path, flaw)
    keep_promise(board)
    return board


def main() -> None:
    flaw_help = "; ".join(f"{name}: {meaning}" for name, meaning in FLAWS.items())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--n", type=int, required=True, help="side of the board")
    parser.add_argument("--jumps", type=int, default=200, help="most jumps in the turn")
    parser.add_argument("--kings", type=int, default=3, help="most idle kings")
    parser.add_argument("--flaw", choices=FLAWS, default="none", help=flaw_help)
    parser.add_argument("--tight", action="store_true", help="wind the path over the whole board")
    parser.add_argument("--seed", type=int, required=True)
    args = parser.parse_args()
    random.seed(args.seed)
    print(build(args.n, args.jumps, args.kings, args.flaw, args.tight))


if __name__ == "__main__":
    main()
