"""Large outputs and large inputs."""

import random
from collections.abc import Iterator

from bench import Bench, Row, faster

MB = 1 << 20
# Copies its input, so that the test decides what the output looks like.
COPY = """#include <unistd.h>
static char block[1 << 20];
int main(void) {
    for (long size; (size = read(0, block, sizeof block)) > 0;)
        if (write(1, block, size) != size) return 1;
}"""
IGNORE = '#include <stdio.h>\nint main(void) { puts("0"); } // '


def _race(bench: Bench, flags: str, tests: list[tuple[str, str]]) -> list[float]:
    """Both judges take the same Kattis package. Each test is an output and its answer."""
    bench.write(
        {
            "big/problem.yaml": f"name: Big\nlimits: {{output: 64}}\nvalidator_flags: '{flags}'",
            "big/domjudge-problem.ini": "timelimit = 5",
            "big/submissions/accepted/copy.c": COPY,
        }
    )
    for number, (output, answer) in enumerate(tests):
        name = f"big/data/secret/{number}"
        bench.write({f"{name}.in": output.encode(), f"{name}.ans": answer.encode()})
    return bench.race(
        ["judge", "run", "big", "big/submissions/accepted/copy.c"],
        ["verifyproblem", "big", "-j", "2", "-t", "5", "-p", "submissions"],
        rounds=3,
    )


def tokens(bench: Bench) -> Iterator[Row]:
    chance, tests = random.Random(1), []
    for separator in (" ", "\r\n", " \n"):
        words = [str(chance.randrange(10**7)) for _ in range(2_600_000)]
        tests.append((separator.join(words) + "\n", "\n".join(words) + "\n"))
    ours, peer = _race(bench, "case_sensitive", tests)
    yield faster("3 outputs of 20 MB, equal only as tokens", ours, "problemtools", peer, 4)


def floats(bench: Bench) -> Iterator[Row]:
    chance, tests = random.Random(2), []
    for spelling in ("{:.7f}\n", "{:.9f} ", "{:.8e}\n"):
        values = [chance.uniform(-1000, 1000) for _ in range(2_500_000)]
        output = "".join(spelling.format(value * (1 + 3e-7)) for value in values)
        tests.append((output, "".join(f"{value:.8f}\n" for value in values)))
    ours, peer = _race(bench, "float_tolerance 1e-6", tests)
    yield faster("3 outputs of 2.5 million floats, within tolerance", ours, "problemtools", peer, 3)


def memory_of_comparing(bench: Bench) -> Iterator[Row]:
    lines = 20_000_000
    spec = "tests: 1.in\nlimits: {output: 1GB}\nchecker: {tolerance: 1e-6}"
    files = {"1.in": b"0.1234568 " * lines, "1.ans": b"0.1234567\n" * lines}
    bench.write(files | {"spec.yaml": spec, "copy.c": COPY})
    bench.run(command := ["judge", "run", ".", "copy.c"])
    peak = bench.peak_memory(command) / MB
    workload = "The judge's memory while it compares 200 MB of floats"
    yield Row(workload, f"{peak:.0f} MB", "", "", "under 100 MB", peak < 100)


def large_input(bench: Bench) -> Iterator[Row]:
    """The submissions ignore the input, so all that is left is the judge's own cost."""
    count = 40
    for name, size in (("small", 10), ("large", 100 * MB)):
        bench.write({f"{name}/1.in": b"123456789\n" * (size // 10), f"{name}/1.ans": "0"})
    for number in range(count + 1):
        bench.write({f"many/{number}.c": IGNORE + str(number), "one/0.c": IGNORE + "0"})
    small_one, small_many, large_one, large_many = bench.race(
        *(
            ["judge", "grade", problem, entries, "--rejudge", "--out", f"out-{problem}-{entries}"]
            for problem in ("small", "large")
            for entries in ("one", "many")
        )
    )
    small, large = (small_many - small_one) / count, (large_many - large_one) / count
    yield Row(
        "One more submission on a 100 MB input",
        f"{large * 1000:.1f} ms",
        f"on 10 bytes: {small * 1000:.1f} ms",
        "",
        "under 2 ms more",
        large - small < 0.002,
    )
