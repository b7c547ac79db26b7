from judge import Reader


def validate(test: Reader) -> None:
    n = test.int(1, 10**9, "n")
    test.space()
    test.int(1, n, "secret")
    test.newline()
