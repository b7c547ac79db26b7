"""`judge grade` on many distinct Python submissions, each with 30 small tests."""

import json
import os
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import sums
from bench import Bench, Row, Words, faster

SOME, MANY = 1000, 10_000
OJ_SAMPLE = 40
TESTS = 30
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def _handed_in(bench: Bench, folder: str, count: int) -> Words:
    """The command that grades them. No source has been built before."""
    sources = {f"{folder}/{n}.py": f"{sums.PYTHON}name = '{folder} {n}'\n" for n in range(count)}
    bench.write(sums.tests(TESTS) | sources)
    return ["judge", "grade", "test", folder, "--out", f"{folder}-results"]


def _require_accepted(bench: Bench, folder: str, count: int) -> None:
    result = json.loads((bench.folder / f"{folder}-results/results.json").read_text())
    fresh = [one for one in result["submissions"] if one["verdict"] == "AC" and not one["reused"]]
    if len(fresh) != count:
        raise RuntimeError(f"{len(fresh)} of {count} submissions were run and accepted")


def _graded_in(bench: Bench, folder: str, count: int, *options: str) -> tuple[float, Words]:
    command = [*_handed_in(bench, folder, count), *options]
    seconds = bench.seconds(command)
    _require_accepted(bench, folder, count)
    return seconds, command


def local(bench: Bench) -> Iterator[Row]:
    _graded_in(bench, "warm-up", 2)
    ours, command = _graded_in(bench, "some", SOME)

    def oj() -> None:
        commands = (["oj", "test", "-c", f"python3 some/{n}.py"] for n in range(OJ_SAMPLE))
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(bench.run, commands))

    peer = bench.seconds(oj) * SOME / OJ_SAMPLE
    workload = f"Grade {SOME:,} Python submissions on {TESTS} tests"
    yield faster(workload, ours, f"oj, two at a time, scaled from {OJ_SAMPLE}:", peer, 8)
    (again,) = bench.race(command, rounds=3)
    yield Row("The same again, unchanged", f"{again:.3f} s", "", "", "2 s", again < 2)


def at_scale(bench: Bench) -> Iterator[Row]:
    _graded_in(bench, "warm-up", 2)
    some = _graded_in(bench, "some", SOME)[0] / SOME * 1000
    command, began = _handed_in(bench, "many", MANY), time.perf_counter()
    peak = bench.peak_memory(command) / (1 << 20)
    many = (time.perf_counter() - began) / MANY * 1000
    _require_accepted(bench, "many", MANY)
    yield Row(
        f"Cost of a submission among {MANY:,}",
        f"{many:.1f} ms",
        f"among {SOME:,}: {some:.1f} ms",
        f"{many / some:.2f}x the cost",
        "within 20%",
        many <= 1.2 * some,
    )
    yield Row(f"Memory while grading {MANY:,}", f"{peak:.0f} MB", "", "", "300 MB", peak < 300)

    browser = ["chromium", "--headless", "--disable-background-networking"]
    # Chromium will not start as root with its sandbox on.
    browser += ["--no-sandbox"] * (os.geteuid() == 0)
    browser += [f"--user-data-dir={bench.folder}/browser", f"--screenshot={bench.folder}/page.png"]
    bench.write({"many-results/blank.html": "<!doctype html>"})
    pages = ("blank.html", "jury/index.html", "scoreboard.html")
    commands = ([*browser, (bench.folder / "many-results" / page).as_uri()] for page in pages)
    blank, *times = bench.race(*commands, rounds=3)
    for name, seconds in zip(("jury report", "scoreboard"), times, strict=True):
        shown = max(seconds - blank, 0)
        workload = f"Opening the {name} of {MANY:,} in Chromium, start-up left out"
        yield Row(workload, f"{shown:.2f} s", "", "", "2 s", shown < 2)


def cluster(bench: Bench) -> Iterator[Row]:
    _graded_in(bench, "warm-up", 2)
    alone = _graded_in(bench, "local", SOME, "-j", "2")[0]
    with _two_workers(bench) as address:
        _graded_in(bench, "cluster-warm-up", 8, "--cluster", address)
        shared = _graded_in(bench, "cluster", SOME, "--cluster", address)[0]
    yield Row(
        f"Grade {SOME:,} on two one-core Dask workers",
        f"{shared:.3f} s",
        f"locally {alone:.3f} s",
        f"{alone / shared:.0%} of the rate",
        "80%",
        alone / shared >= 0.8,
    )


@contextmanager
def _two_workers(bench: Bench) -> Iterator[str]:
    """The address of their scheduler."""
    with ExitStack() as stack:

        def start(name: str, ready: str, *command: str) -> None:
            log = bench.folder / f"{name}.log"
            process = subprocess.Popen(
                [*command, *LOOPBACK],
                cwd=bench.folder,
                env=bench.environment,
                stderr=stack.enter_context(log.open("w")),
            )
            stack.callback(process.wait)
            stack.callback(process.terminate)
            while ready not in log.read_text():
                if process.poll() is not None:
                    raise RuntimeError(f"{command} ended:\n{log.read_text()}")
                time.sleep(0.1)

        file = bench.folder / "scheduler.json"
        start("head", "Scheduler at", "dask", "scheduler", "--port=0", f"--scheduler-file={file}")
        for core in sorted(os.sched_getaffinity(0))[:2]:
            worker = ("dask", "worker", f"--scheduler-file={file}", "--nthreads=1", "--no-nanny")
            start(f"worker-{core}", "Registered to", "taskset", "-c", str(core), *worker)
        yield json.loads(file.read_text())["address"]
