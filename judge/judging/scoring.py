"""From the results of tests to a verdict and a score, and which tests can still change them."""

from msgspec.structs import replace

from judge.judging.score_tree import TreeTally
from judge.model.names import as_text
from judge.model.problem import Group, Problem
from judge.model.results import GroupResult, RunResult, TestResult
from judge.model.verdict import Verdict


def _settles(group: Group, result: TestResult) -> bool:
    """Whether the tests after this one can no longer change what the group gets."""
    if result.verdict is Verdict.AC:
        return False
    if result.verdict is Verdict.JE or group.points == 0:
        return True
    return group.scoring == "all-or-nothing" and result.score == 0


class Tally:
    """One submission's results, as they arrive in any order.

    The summary is what judging the tests one by one would have given, so it does not depend on
    which further tests happened to be run beside them.
    """

    def __init__(self, problem: Problem, *, all_tests: bool = False) -> None:
        self._problem = problem
        self._all_tests = all_tests
        self.results: dict[str, TestResult] = {}
        self._places: dict[str, list[tuple[Group, int]]] = {}
        for group in problem.groups:
            for position, test in enumerate(group.tests):
                self._places.setdefault(test.name, []).append((group, position))
        # In each group, the last position that can still matter.
        self._last = {group.name: len(group.tests) for group in problem.groups}
        self._failed: set[str] = set()
        self._tree = TreeTally(problem, problem.score_tree) if problem.score_tree else None

    def wanted(self, name: str) -> bool:
        places = self._places[name]
        return self._all_tests or any(self._counts(group, at) for group, at in places)

    def _counts(self, group: Group, position: int) -> bool:
        if position > self._last[group.name]:
            return False
        return self._tree is None or self._tree.reaches(group.tests[position].name)

    def record(self, result: TestResult) -> None:
        """Call it from one thread at a time."""
        self.results[result.name] = result
        if result.verdict is Verdict.AC or (self._tree and result.verdict is Verdict.PC):
            return
        if self._tree:
            self._tree.record(result)
        for group, position in self._places[result.name]:
            self._failed.add(group.name)
            if not self._tree and _settles(group, result):
                self._last[group.name] = min(self._last[group.name], position)
        for group in self._problem.groups:
            if not self._failed.isdisjoint(group.needs):
                self._failed.add(group.name)
                self._last[group.name] = -1

    def summary(self, language: str) -> RunResult:
        tests: list[TestResult] = []
        groups: list[GroupResult] = []
        counted: list[TestResult] = []
        for group in self._problem.groups:
            shown = [self._shown(group, position) for position in range(len(group.tests))]
            tests += shown
            counted += (test for at, test in enumerate(shown) if self._counts(group, at))
            groups.append(self._group_result(group, shown))
        failures = [test for test in counted if test.verdict is not Verdict.AC]
        # A judge error leaves the score open, wherever it stands.
        decisive = min(failures, key=lambda test: test.verdict is not Verdict.JE, default=None)
        result = RunResult(
            verdict=decisive.verdict if decisive else Verdict.AC,
            score=round(sum(group.score for group in groups), 6),
            max_score=round(self._problem.max_score, 6),
            time=max((test.time for test in tests), default=0.0),
            memory=max((test.memory for test in tests), default=0),
            message=decisive.message if decisive else "",
            tests=tuple(tests),
            groups=tuple(groups),
            problem=as_text(self._problem.name),
            language=language,
            limits=self._problem.limits,
            failed_test=decisive.name if decisive else None,
        )
        return self._tree.rescored(result, counted) if self._tree else result

    def _shown(self, group: Group, position: int) -> TestResult:
        name = group.tests[position].name
        if self._all_tests or self._counts(group, position):
            return replace(self.results[name], group=group.name)
        return TestResult(name, group.name, Verdict.SKIP)

    def _group_result(self, group: Group, results: list[TestResult]) -> GroupResult:
        verdicts = (test.verdict for test in results if test.verdict is not Verdict.AC)
        verdict = next(verdicts, Verdict.AC)
        if unmet := [name for name in group.needs if name in self._failed]:
            return GroupResult(group.name, verdict, 0.0, group.points, f"needs {', '.join(unmet)}")
        share = min(test.score for test in results)
        if group.scoring == "per-test" and (total := sum(test.weight for test in group.tests)):
            counted = zip(group.tests, results[: self._last[group.name] + 1], strict=False)
            share = sum(test.weight * result.score for test, result in counted) / total
        return GroupResult(group.name, verdict, group.points * share, group.points)


def not_compiled(problem: Problem, language: str, message: str) -> RunResult:
    return RunResult(
        verdict=Verdict.CE,
        score=0.0,
        max_score=round(problem.max_score, 6),
        time=0.0,
        memory=0,
        message=message,
        tests=tuple(
            TestResult(test.name, group.name, Verdict.SKIP)
            for group in problem.groups
            for test in group.tests
        ),
        groups=tuple(
            GroupResult(group.name, Verdict.SKIP, 0.0, group.points) for group in problem.groups
        ),
        problem=as_text(problem.name),
        language=language,
        limits=problem.limits,
    )
