"""Verdicts beside four busy loops per core."""

import json
import os
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import sums
from bench import Bench, Row

RUNS = 20
LIMIT = 1.0
# A fixed amount of work, so that a neighbour that slows it down shows in its CPU time.
WORK = """#include <stdio.h>
int main(void) {{
    unsigned long x = 1, a, b;
    for (long i = 0; i < {steps}L; i++) {{ x ^= x << 13; x ^= x >> 7; x ^= x << 17; }}
    if (scanf("%lu %lu", &a, &b) == 2 && x) printf("%lu\\n", a + b);
}}"""
# Ends by itself, should the benchmark be killed.
BUSY_LOOP = ("timeout", "900", "sh", "-c", "while :; do :; done")


def stable_verdicts(bench: Bench) -> Iterator[Row]:
    def judged(steps: float) -> Any:
        bench.write({"work.c": WORK.format(steps=int(steps))})
        return json.loads(
            bench.run(["sh", "-c", f"judge run test work.c --time-limit {LIMIT} --json; :"])
        )

    bench.write(sums.tests(1))
    steps_in_limit = 2e8 * LIMIT / min(judged(2e8)["time"] for _ in range(3))
    with ExitStack() as stack:
        for _ in range(4 * len(os.sched_getaffinity(0))):
            # In one session, the scheduler would give all the loops a single share between them.
            loop = stack.enter_context(subprocess.Popen(BUSY_LOOP, start_new_session=True))
            stack.callback(loop.terminate)
        for share, verdict in ((0.6, "AC"), (1.5, "TLE")):
            right = sum(judged(steps_in_limit * share)["verdict"] == verdict for _ in range(RUNS))
            workload = f"Needs {share:.0%} of the limit, beside four busy loops per core"
            yield Row(
                workload, f"{verdict} {right} times", "", "", f"{RUNS} of {RUNS}", right == RUNS
            )
