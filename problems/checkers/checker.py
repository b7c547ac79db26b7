"""Replays the printed turn, and accepts any that is legal and captures every piece."""

from __future__ import annotations

from judge import Reader, WrongAnswer

Square = tuple[int, int]
Board = dict[Square, str]


def check(test: Reader, output: Reader, answer: Reader) -> None:
    size = test.int()
    board = {
        (row, column): symbol
        for row in range(1, size + 1)
        for column, symbol in enumerate(test.token(), 1)
    }
    winnable = answer.token() != "impossible"

    if output.peek() == "impossible":
        output.token()
        if winnable:
            raise WrongAnswer("the output says impossible, but a king can capture every piece")
        return

    replay(output, board, size)
    if not winnable:
        answer.fail("the answer says impossible, but the output is a legal winning turn")


def replay(output: Reader, board: Board, size: int) -> None:
    king = read_square(output, size, "the start")
    if board[king] != "K":
        raise WrongAnswer(f"the turn starts at {king}, where there is no king")

    for number in range(1, list(board.values()).count("o") + 1):
        if output.at_end():
            survivor = min(square for square, symbol in board.items() if symbol == "o")
            raise WrongAnswer(f"the turn ends at {king} without capturing the piece at {survivor}")
        step = f"jump {number}"
        landing = read_square(output, size, step)
        jump(board, king, landing, step)
        king = landing

    if not output.at_end():
        raise WrongAnswer("the output goes on after the last piece is captured")


def read_square(output: Reader, size: int, step: str) -> Square:
    return output.int(1, size, f"row of {step}"), output.int(1, size, f"column of {step}")


def jump(board: Board, king: Square, landing: Square, step: str) -> None:
    if abs(landing[0] - king[0]) != 2 or abs(landing[1] - king[1]) != 2:
        raise WrongAnswer(f"{step}, from {king} to {landing}, is not two squares along a diagonal")
    crossed = (king[0] + landing[0]) // 2, (king[1] + landing[1]) // 2
    if board[crossed] == "x":
        raise WrongAnswer(f"{step} crosses {crossed}, whose piece is already captured")
    if board[crossed] != "o":
        raise WrongAnswer(f"{step} crosses {crossed}, where there is no opposing piece")
    if board[landing] != "+":
        occupant = "king" if board[landing] == "K" else "opposing piece"
        raise WrongAnswer(f"{step} lands on the {occupant} at {landing}")
    # A king keeps the parity of its row, so it never lands on a square marked as captured.
    board[king], board[crossed], board[landing] = "+", "x", "K"
