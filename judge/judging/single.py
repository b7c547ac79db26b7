"""Judging one test. Every workflow comes through here."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from judge.checking.outcome import Outcome
from judge.judging.cases import Case
from judge.judging.evidence import evidence_of
from judge.judging.execution import Execution, execute
from judge.judging.pool import Worker
from judge.judging.tools import Checker
from judge.judging.verdicts import is_doubtful
from judge.model.problem import Problem, Tool
from judge.model.results import TestResult
from judge.model.verdict import Verdict
from judge.programs.executable import Executable
from judge.sandbox.command import Bounds

if TYPE_CHECKING:
    from judge.judging.interaction import Transcript

_FLUSH_ADVICE = "Both sides were waiting: did it flush its output?"


def judge_test(
    worker: Worker, problem: Problem, submission: Executable, case: Case, *, explain: bool = True
) -> TestResult:
    """The result has no group. With `explain`, a failure comes with its evidence."""
    trial = _Trial(worker, problem, submission, case)
    result, doubtful = trial.attempt(explain=explain)
    if doubtful:
        result = replace(trial.attempt(explain=explain, alone=True)[0], repeated=True)
    if result.verdict is Verdict.RE:
        worker.session.builder.self_test(worker.sandbox, submission.toolchain)
    return result


def with_transcript(
    worker: Worker, problem: Problem, submission: Executable, case: Case, result: TestResult
) -> TestResult:
    """Plays a failed interaction again and listens in, which would slow a run that counts."""
    if problem.interactor is None or result.evidence is None:
        return result
    from judge.judging.interaction import Transcript

    transcript = Transcript()
    trial = _Trial(worker, problem, submission, case)
    again, _ = trial.attempt(explain=False, transcript=transcript)
    lines = transcript.lines()
    if again.verdict is not result.verdict:
        lines = (f"... from a second run, which ended as {again.verdict}", *lines)
    return replace(result, evidence=replace(result.evidence, transcript=lines))


class _Trial:
    def __init__(
        self, worker: Worker, problem: Problem, submission: Executable, case: Case
    ) -> None:
        self._worker = worker
        self._problem = problem
        self._submission = submission
        self._case = case
        # Built before a place among the runs is held, since building may wait for another worker.
        self._checker = Checker(worker, problem)
        self._interactor = None
        if problem.interactor:
            from judge.judging.interaction import Interactor

            self._interactor = Interactor(worker, problem, problem.interactor)

    def attempt(
        self, *, explain: bool, alone: bool = False, transcript: "Transcript | None" = None
    ) -> tuple[TestResult, bool]:
        """The result, and whether it should be doubted."""
        worker, case, limits = self._worker, self._case, self._problem.limits
        command = self._submission.command(limits)
        bounds = Bounds.of(limits, overtime=worker.session.overtime)
        bounds = replace(bounds, memory=bounds.memory + self._submission.memory_grace)
        with worker.sandbox.admitted(bounds.memory + bounds.output, alone=alone):
            said = None
            if self._interactor:
                run, said = self._interactor.converse(case, command, bounds, transcript)
            else:
                run = execute(worker, command, bounds, case.input, self._problem.io)
            with run:
                outcome = self._decide(run, said)
                facts = run.facts
                result = TestResult(
                    case.test.name,
                    "",
                    outcome.verdict,
                    outcome.score,
                    round(facts.cpu, 6),
                    round(facts.wall, 6),
                    facts.memory,
                    outcome.message,
                )
                if explain and outcome.verdict is not Verdict.AC:
                    output = None if self._interactor else run.output
                    stderr = run.said(self._submission)
                    evidence = evidence_of(case, output, outcome.difference, stderr)
                    result = replace(result, evidence=evidence)
        ended_badly = outcome.verdict in (Verdict.TLE, Verdict.RE, Verdict.JE)
        return result, ended_badly and is_doubtful(facts, limits)

    def _decide(self, run: Execution, interactor: Outcome | None) -> Outcome:
        problem, case = self._problem, self._case
        if interactor and interactor.verdict in (Verdict.WA, Verdict.JE):
            return interactor
        if failure := run.failure(self._submission, problem.limits):
            if self._interactor and interactor is None and run.facts.exceeded == "wall":
                return replace(failure, message=f"{failure.message}. {_FLUSH_ADVICE}")
            if failure.verdict is Verdict.RE:
                return self._with_cause(failure, run)
            return failure
        if interactor:
            # By Polygon's convention a checker goes on to read the log of a testlib interactor.
            has_log = problem.interactor and problem.interactor.protocol == "testlib"
            if not (has_log and isinstance(problem.checker, Tool) and interactor.score == 1):
                return interactor
        outcome = self._checker.check(case.test, case.input, run.output, case.answer)
        if outcome.verdict is Verdict.WA and problem.io.output and not len(run.output):
            return replace(outcome, message=f"wrote nothing to {problem.io.output}")
        return outcome

    def _with_cause(self, failure: Outcome, run: Execution) -> Outcome:
        """Adds the line of standard error that names an exception, if there is one."""
        for line in reversed(run.said(self._submission).splitlines()):
            name = line.removeprefix('Exception in thread "main" ').partition(":")[0]
            if name.endswith(("Error", "Exception")) and " " not in name:
                cause = line[line.index(name) :][:200]
                return replace(failure, message=f"{failure.message}: {cause}")
        return failure
