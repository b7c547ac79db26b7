"""What verifying a problem gives back. Times are seconds and sizes are bytes."""

from typing import Literal

from msgspec import Struct

from judge.model.limits import Limits
from judge.model.results import TestResult
from judge.model.verdict import Verdict

Severity = Literal["error", "warning"]
Kind = Literal[
    "load",
    "format",
    "build",
    "test",
    "hash",
    "generator",
    "duplicate",
    "bound",
    "validator",
    "checker",
    "answer",
    "solution",
    "time-limit",
    "mutant",
]


class Finding(Struct, frozen=True):
    """A fault or a doubt. The message says what to do about it."""

    severity: Severity
    kind: Kind
    where: str
    message: str
    # The declared solution that it is about.
    solution: str | None = None


class SolutionReport(Struct, frozen=True):
    name: str
    # Whether it got what it is declared to get.
    ok: bool
    verdict: Verdict
    # None where tests that bear on it were left out.
    score: float | None
    time: float
    memory: int
    failed_test: str | None
    # One for each test of the problem, in order.
    tests: tuple[TestResult, ...]
    # How many of them come from an earlier run.
    reused: int


class Effort(Struct, frozen=True):
    """How many results of one topic were needed, and how many came from an earlier run."""

    topic: str
    needed: int
    reused: int


class Mutant(Struct, frozen=True):
    """One small change to a solution. Lines and columns count from 1."""

    line: int
    column: int
    # The line as it stands, and as the mutant has it.
    before: str
    after: str


class MutationReport(Struct, frozen=True):
    solution: str
    tried: int
    # Those that still get AC.
    survivors: tuple[Mutant, ...]


class ProblemReport(Struct, frozen=True):
    name: str
    path: str
    ok: bool
    findings: tuple[Finding, ...]
    # None where the problem could not be loaded.
    limits: Limits | None = None
    max_score: float = 0.0
    tests: int = 0
    solutions: tuple[SolutionReport, ...] = ()
    suggested_time_limit: float | None = None
    mutation: MutationReport | None = None
    effort: tuple[Effort, ...] = ()


class Verification(Struct, frozen=True):
    # Whether there is no error. Warnings do not count.
    ok: bool
    # Of all the problems.
    findings: tuple[Finding, ...]
    problems: tuple[ProblemReport, ...]
