"""The keys of spec.yaml. The loader and the JSON Schema are both made from these types."""

from typing import Literal

from msgspec import Struct

from judge.model.problem import ProtocolName, Scoring

FILE_NAME = "spec.yaml"

VerdictName = Literal["AC", "PC", "WA", "TLE", "MLE", "OLE", "RE", "CE"]
Verdicts = VerdictName | list[VerdictName]
# A number, with or without a unit. Read as text; `float` is there for the schema.
Quantity = str | float
# Split like a shell's words.
Arguments = str | float | list[str]


class Keys(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class LimitsSpec(Keys, frozen=True):
    """What one run may use. A bare number is seconds or MB."""

    time: Quantity | None = None
    memory: Quantity | None = None
    output: Quantity | None = None
    checker_time: Quantity | None = None
    generator_time: Quantity | None = None


class ToolSpec(Keys, frozen=True):
    """A program, and the convention by which it is called."""

    program: str
    protocol: ProtocolName | None = None
    language: str | None = None
    full_score: float | None = None


class CheckerSpec(Keys, frozen=True):
    """Either a `program`, or options for the built-in comparison."""

    program: str | None = None
    protocol: ProtocolName | None = None
    language: str | None = None
    full_score: float | None = None
    compare: Literal["tokens", "lines", "exact"] | None = None
    ignore_case: bool | None = None
    tolerance: float | None = None
    absolute_tolerance: float | None = None
    relative_tolerance: float | None = None


class GenerateSpec(Keys, frozen=True):
    """A generator's command line, run `count` times with `{seed}` filled in."""

    generate: str
    count: int = 1
    name: str | None = None


class GroupSpec(Keys, frozen=True):
    """Tests that earn points together."""

    name: str
    tests: str | list[str | GenerateSpec]
    points: float | None = None
    needs: str | list[str] = []
    scoring: Scoring = "all-or-nothing"
    validator_args: Arguments = []
    checker_args: Arguments = []


class ExpectationSpec(Keys, frozen=True):
    """What a solution must get. `score` is a number, or the lowest and highest allowed."""

    verdict: Verdicts = []
    score: float | list[float] | None = None
    groups: dict[str, Verdicts] = {}
    language: str | None = None


class StressSpec(Keys, frozen=True):
    """What `judge stress` uses: a generator of small inputs, and a solution to trust."""

    generate: str | None = None
    brute: str | None = None


class IoSpec(Keys, frozen=True):
    """Files that a submission uses in place of standard input and output."""

    input: str | None = None
    output: str | None = None


class Spec(Keys, frozen=True):
    """A problem for judge."""

    name: str | None = None
    limits: LimitsSpec = LimitsSpec()
    checker: str | CheckerSpec = "tokens"
    validator: str | ToolSpec | None = None
    interactor: str | ToolSpec | None = None
    io: IoSpec = IoSpec()
    samples: str | list[str] | None = None
    tests: str | list[str | GenerateSpec] | None = None
    groups: list[GroupSpec] | None = None
    model: str | None = None
    solutions: dict[str, Quantity | list[VerdictName] | ExpectationSpec] = {}
    stress: StressSpec = StressSpec()
