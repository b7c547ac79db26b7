"""How testlib, Kattis and CMS programs are called, and what their endings mean."""

import math
import re
from collections.abc import Mapping

from msgspec import Struct

from judge.checking.outcome import Outcome, scored
from judge.model.problem import Marking, ProtocolName
from judge.model.verdict import Verdict

KATTIS_ACCEPTED, KATTIS_REJECTED = 42, 43
KATTIS_NEXT_INPUT = "nextpass.in"
_KATTIS_SCORES = ("score.txt", "score_multiplier.txt")
KATTIS_FILES = ("judgemessage.txt", "teammessage.txt", *_KATTIS_SCORES, KATTIS_NEXT_INPUT)

# C++ streams print six digits.
_ROUNDING = 5e-6
_TESTLIB_REJECTED = (1, 2, 4, 8)
_TESTLIB_POINTS = 7
# testlib opens its message with its verdict, which the exit status alone does not settle. Only
# the first such line counts, since the rest of the message may quote the contestant.
_TESTLIB_VERDICT = re.compile(
    r"^(?:ok|wrong answer|wrong output format|unexpected eof|FAIL|points (?P<points>\S+)"
    r"|partially correct \((?P<percent>\d+)\)"
    r"|(?P<crash>Traceback \(most recent call last\):|Exception in thread))(?: |$)",
    re.MULTILINE,
)
_CMS_MESSAGES = {
    "translate:success": "",
    "translate:wrong": "the output is wrong",
    "translate:partial": "the output is partially correct",
}


class Ending(Struct, frozen=True):
    """All that a checker or an interactor left behind."""

    status: int
    stdout: str
    stderr: str
    # Kattis's feedback files, by name.
    feedback: Mapping[str, str] = {}


def arguments(
    protocol: ProtocolName, test: str, output: str, answer: str, feedback: str
) -> tuple[str, ...]:
    """The order of the paths. For an interactor, `output` is its log."""
    if protocol == "kattis":
        return test, answer, f"{feedback}/"
    return (test, answer, output) if protocol == "cms" else (test, output, answer)


def is_valid(protocol: ProtocolName, status: int) -> bool:
    """Whether a validator's exit status accepts the input."""
    return status == (KATTIS_ACCEPTED if protocol == "kattis" else 0)


def outcome_of(
    protocol: ProtocolName, ending: Ending, full_score: float, marking: Marking | None = None
) -> Outcome:
    """A JE's message goes on from "the checker"."""
    if protocol == "kattis":
        return _kattis(ending, full_score, marking)
    return _cms(ending) if protocol == "cms" else _testlib(ending, full_score)


def _testlib(ending: Ending, full_score: float) -> Outcome:
    opening = _TESTLIB_VERDICT.search(ending.stderr)
    # Python and Java also exit with 1 when they crash.
    if opening and opening["crash"] and ending.status:
        return _failed(ending, ending.stderr)
    message = ending.stderr[opening.end() :] if opening else ending.stderr or ending.stdout
    if opening and opening["percent"]:
        return _number(opening["percent"], message, 100)
    if opening and opening["points"] and ending.status == _TESTLIB_POINTS:
        # Where there are no points to earn, as on a sample, a score only says that it passed.
        if not full_score:
            return Outcome(Verdict.AC, message, 1.0)
        return _number(opening["points"], message, full_score)
    if ending.status == 0:
        return Outcome(Verdict.AC, message, 1.0)
    if ending.status in _TESTLIB_REJECTED:
        return Outcome(Verdict.WA, message)
    return _failed(ending, message)


def _kattis(ending: Ending, full_score: float, marking: Marking | None) -> Outcome:
    feedback = ending.feedback
    message = feedback.get("judgemessage.txt") or feedback.get("teammessage.txt") or ending.stderr
    if ending.status == KATTIS_REJECTED:
        if KATTIS_NEXT_INPUT in feedback:
            return Outcome(Verdict.JE, f"rejected the output, and yet wrote {KATTIS_NEXT_INPUT}")
        return Outcome(Verdict.WA, message)
    if ending.status != KATTIS_ACCEPTED:
        return _failed(ending, ending.stderr or message, " (42 accepts and 43 rejects)")
    if marking == "ignored" or KATTIS_NEXT_INPUT in feedback:
        return Outcome(Verdict.AC, message, 1.0)
    if marking:
        return _marked(feedback, message, full_score, marking)
    if "score_multiplier.txt" in feedback:
        return _number(feedback["score_multiplier.txt"], message, 1)
    if "score.txt" in feedback and full_score:
        return _number(feedback["score.txt"], message, full_score)
    return Outcome(Verdict.AC, message, 1.0)


def _marked(
    feedback: Mapping[str, str], message: str, full_score: float, marking: Marking
) -> Outcome:
    """The score of an accepted output."""
    files = [name for name in _KATTIS_SCORES if name in feedback]
    if not files:
        if marking == "required":
            return Outcome(Verdict.JE, "accepted the output, and wrote no score.txt")
        return Outcome(Verdict.AC, message, 1.0)
    if marking == "forbidden":
        return Outcome(Verdict.JE, f"wrote {files[0]} for a test that only passes or fails")
    if len(files) > 1:
        return Outcome(Verdict.JE, f"wrote both {' and '.join(files)}")
    text, full_score = feedback[files[0]], full_score if files == ["score.txt"] else 1.0
    try:
        share = float(text) / full_score
    except ValueError:
        return _number(text, message, full_score)
    # Where every output is scored, full marks for one test are only an estimate.
    highest = math.inf if marking == "required" else 1 + _ROUNDING
    if not 0 <= share < highest:
        return Outcome(
            Verdict.JE, f"gave the score {text[:40]}, which is not from 0 to {full_score:g}"
        )
    if share < 1 - _ROUNDING:
        return Outcome(Verdict.PC, message, share)
    return Outcome(Verdict.AC, message, share if share > 1 + _ROUNDING else 1.0)


def _cms(ending: Ending) -> Outcome:
    if ending.status:
        return _failed(ending, ending.stderr)
    message = ending.stderr.partition("\n")[0].strip()
    return _number(ending.stdout.partition("\n")[0], _CMS_MESSAGES.get(message, message), 1)


def _number(text: str, message: str, full_score: float) -> Outcome:
    try:
        return scored(float(text), message, full_score)
    except ValueError:
        return Outcome(Verdict.JE, f"gave {text[:40]!r} where a score should be")


def _failed(ending: Ending, said: str, hint: str = "") -> Outcome:
    cause = f"failed with exit status {ending.status}{hint}"
    return Outcome(Verdict.JE, f"{cause}: {said}" if said else cause)
