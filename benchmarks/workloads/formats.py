"""What it costs to take a problem as it was downloaded."""

import shutil
from collections.abc import Iterator

import sums
from bench import Bench, Row


def zipped(bench: Bench, tests: int = 2000) -> Iterator[Row]:
    bench.write(sums.tests(tests) | {"a.py": sums.PYTHON})
    shutil.make_archive(str(bench.folder / "test"), "zip", bench.folder / "test")
    commands = (["judge", "run", problem, "a.py"] for problem in ("test.zip", "test"))
    archive, folder = bench.race(*commands, rounds=3)
    yield Row(
        f"{tests:,} a+b tests from a zip, Python",
        f"{archive:.3f} s",
        f"its folder {folder:.3f} s",
        f"{archive / folder:.2f}x the time",
        "1.1x the time",
        archive <= 1.1 * folder,
    )
