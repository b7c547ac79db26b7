"""A problem, whatever format it was stored in."""

from pathlib import Path
from typing import Literal

from msgspec import Struct

from judge.model.comparison import Comparison
from judge.model.limits import CHECKER_LIMITS, GENERATOR_LIMITS, Limits
from judge.model.program import Program
from judge.model.verdict import Verdict

# "function" is a Python file that defines check, validate or interact.
ProtocolName = Literal["function", "testlib", "kattis", "cms"]
Scoring = Literal["all-or-nothing", "per-test"]


class Tool(Struct, frozen=True):
    """A checker, validator or interactor, and the convention by which it is called."""

    program: Program
    protocol: ProtocolName = "function"


class Generated(Struct, frozen=True):
    """One call of a generator."""

    program: Program
    args: tuple[str, ...]
    # Seeds `random` for a Python generator that does not do so itself.
    seed: int


class Generator(Struct, frozen=True):
    """A generator's command line, in which `{seed}` stands for a number."""

    program: Program
    args: tuple[str, ...] = ()

    def seeded(self, seed: int) -> Generated:
        args = tuple(arg.replace("{seed}", str(seed)) for arg in self.args)
        return Generated(self.program, args, seed)


class Test(Struct, frozen=True):
    name: str
    input: Path | Generated
    # None: the model solution writes it.
    answer: Path | None = None
    sample: bool = False
    validator_args: tuple[str, ...] = ()
    checker_args: tuple[str, ...] = ()
    # The test's share of a per-test group.
    weight: float = 1.0
    # The raw score from a testlib or Kattis checker that means full marks.
    full_score: float = 1.0
    # Where a generated test is declared, for error messages.
    declared_at: str = ""
    # SHA-256 digests that the data must have, where the problem pins it.
    pinned_input: str | None = None
    pinned_answer: str | None = None


class Group(Struct, frozen=True):
    name: str
    points: float
    tests: tuple[Test, ...]
    # Earlier groups that must be accepted whole before this one counts.
    needs: tuple[str, ...] = ()
    scoring: Scoring = "all-or-nothing"


class Rule(Struct, frozen=True):
    """A demand on the verdicts of single tests. An empty part asks for nothing."""

    # Every test must get one of these, and at least one test must get one of those.
    permitted: tuple[Verdict, ...] = ()
    required: tuple[Verdict, ...] = ()
    # Some test's message must contain this.
    message: str = ""
    # The tests that it is about. None: all.
    tests: frozenset[str] | None = None


class Expectation(Struct, frozen=True):
    """What a solution is declared to get. An empty part asks for nothing."""

    verdicts: tuple[Verdict, ...] = ()
    # The lowest and the highest score allowed.
    score: tuple[float, float] | None = None
    groups: tuple[tuple[str, tuple[Verdict, ...]], ...] = ()
    rules: tuple[Rule, ...] = ()


class Solution(Struct, frozen=True):
    name: str
    program: Program
    expected: Expectation


class NamedFiles(Struct, frozen=True):
    """The files that a submission uses in place of its standard streams."""

    input: str | None = None
    output: str | None = None


class Note(Struct, frozen=True):
    """Where a package bends its format in a way that the loader forgave. `verify` mentions it."""

    where: str
    message: str


class Problem(Struct, frozen=True):
    name: str
    folder: Path
    groups: tuple[Group, ...]
    limits: Limits = Limits()
    checker: Comparison | Tool = Comparison()
    validators: tuple[Tool, ...] = ()
    interactor: Tool | None = None
    io: NamedFiles = NamedFiles()
    model: Program | None = None
    solutions: tuple[Solution, ...] = ()
    stress_generator: Generator | None = None
    brute: Program | None = None
    # For checkers, validators and interactors.
    checker_limits: Limits = CHECKER_LIMITS
    # For generators, and for the model solution while it writes answers.
    generator_limits: Limits = GENERATOR_LIMITS
    # Whether stored tests lose CRLF and a BOM, and gain a final newline.
    tidy_tests: bool = True
    notes: tuple[Note, ...] = ()

    @property
    def tests(self) -> tuple[Test, ...]:
        """Every test in the problem's order. One that stands in several groups comes once."""
        first: dict[str, Test] = {}
        for group in self.groups:
            for test in group.tests:
                first.setdefault(test.name, test)
        return tuple(first.values())

    @property
    def max_score(self) -> float:
        return sum(group.points for group in self.groups)
