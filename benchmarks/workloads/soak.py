"""100,000 runs through one process: no wrong verdict, and nothing left behind."""

import json
from collections.abc import Iterator

import sums
from bench import Bench, Row

RUNS = 100_000
PROGRAMS = {
    "AC.py": sums.PYTHON,
    "AC.cpp": sums.CPP,
    "AC.thread.py": f"import threading\nthreading.Timer(0, exec, [{sums.PYTHON!r}]).start()",
    "WA.py": "print(-1)",
    "WA.c": "int main(void) {}",
    "RE.py": "1 / 0",
    "RE.c": "int main(void) { return *(volatile int *)0; }",
    "MLE.py": "[0] * 10**15",
    "OLE.py": "while True: print('x' * 999)",
}
CHECKER = "def check(test, output, answer):\n    output.int(total := answer.int(), total)\n"
DRIVER = """
import glob, json, os, sys
import judge, psutil

def held():
    family = [me := psutil.Process(), *me.children(recursive=True)]
    files = sum(len(names) for _, _, names in os.walk("."))
    return [sum(one.num_fds() for one in family), len(family), files], me.memory_info().rss

def one_round():
    tests = wrong = 0
    for problem in ("compared", "checked"):
        for file in glob.glob("programs/*"):
            for test in judge.run(problem, file, all_tests=True).tests:
                tests += 1
                wrong += test.verdict != os.path.basename(file).split(".")[0]
        # The first test fails while the second sleeps, so the second is cancelled.
        wrong += judge.run(problem, "cancels.py").verdict != "WA"
    return tests, wrong

rounds = [one_round(), one_round()]
before, memory = held()
while sum(tests for tests, _ in rounds) < int(sys.argv[1]):
    rounds.append(one_round())
after, memory_after = held()
leaks = [late - early for early, late in zip(before, after)]
print(json.dumps([*map(sum, zip(*rounds)), leaks, memory_after - memory]))
"""


def soak(bench: Bench) -> Iterator[Row]:
    spec = "tests: '*.in'\nlimits: {output: 64KB}\n"
    first = sums.tests(200)["test/0.in"].strip()
    bench.write(sums.tests(200, "compared") | sums.tests(200, "checked"))
    bench.write({f"programs/{name}": source for name, source in PROGRAMS.items()})
    bench.write(
        {
            "compared/spec.yaml": spec,
            "checked/spec.yaml": spec + "checker: check.py",
            "checked/check.py": CHECKER,
            "cancels.py": f"import time\ntime.sleep(0.01 if input() == {first!r} else 3)",
        }
    )
    bench.precompile("cpp")
    runs, wrong, leaks, growth = json.loads(bench.run(["python3", "-c", DRIVER, str(RUNS)]))
    yield Row(f"Soak of {runs:,} runs", f"{wrong} wrong verdicts", "", "", "0", wrong == 0)
    leaked = "{} descriptors, {} processes, {} files".format(*leaks)
    yield Row(
        "Left behind by the soak", leaked, "", f"{growth / 2**20:+.1f} MB", "0", not any(leaks)
    )
