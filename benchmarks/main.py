"""python3 benchmarks/main.py [NAME...]: measures judge beside its peers, and prints one table.

A NAME is a file in benchmarks/workloads, or FILE.FUNCTION. Run it on an otherwise idle machine.
"""

import importlib
import inspect
import sys
import tempfile
from pathlib import Path

from bench import Bench, install

# They take minutes, so they run only when named.
ON_REQUEST = ("soak", "busy_machine")


def main(names: list[str]) -> int:
    files = sorted(path.stem for path in (Path(__file__).parent / "workloads").glob("*.py"))
    install()
    print("| Workload | judge | Peer | Result | Target |\n|---|---|---|---|---|")
    missed = 0
    for name in names or [file for file in files if file not in ON_REQUEST]:
        file, _, chosen = name.partition(".")
        module = importlib.import_module(f"workloads.{file}")
        for title, workload in vars(module).items():
            is_workload = inspect.isgeneratorfunction(workload) and not title.startswith("_")
            if (
                not is_workload
                or workload.__module__ != module.__name__
                or chosen not in ("", title)
            ):
                continue
            with tempfile.TemporaryDirectory() as folder:
                for row in workload(Bench(Path(folder))):
                    missed += not row.met
                    target = row.target if row.met else f"{row.target}, **missed**"
                    cells = (row.workload, row.ours, row.peer, row.result, target)
                    print(f"| {' | '.join(cells)} |", flush=True)
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
