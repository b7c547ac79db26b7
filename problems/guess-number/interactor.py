from collections.abc import Callable

from judge import Reader, WrongAnswer

MOST_GUESSES = 30


def interact(test: Reader, contestant: Reader, send: Callable[..., None]) -> None:
    n, secret = test.ints(2)
    send(n)
    for _ in range(MOST_GUESSES):
        guess = contestant.int(1, n, "a guess")
        if guess == secret:
            send("correct")
            return
        send("higher" if secret > guess else "lower")
    raise WrongAnswer(f"{MOST_GUESSES} guesses did not find {secret}")
