"""Scoring by a tree of subtotals, for problems whose score is more than a sum over groups."""

from collections.abc import Sequence

from msgspec.structs import replace

from judge.model.problem import Problem, Subtotal
from judge.model.results import RunResult, TestResult
from judge.model.verdict import Verdict

_PASSING = (Verdict.AC, Verdict.PC)
# Checkers print their scores rounded.
_SLACK = 1e-6


class TreeTally:
    """Knows which tests the tree still reaches, whatever the order in which failures arrive."""

    def __init__(self, problem: Problem, root: Subtotal) -> None:
        self._root = root
        self._weights = {test.name: test.weight for test in problem.tests}
        # Where each test and each node stands. A test and a node may have one name.
        self._test_places: dict[str, tuple[Subtotal, int]] = {}
        self._node_places: dict[str, tuple[Subtotal, int]] = {}
        self._failed_parts: dict[str, set[int]] = {}
        self._first_failed: dict[str, int] = {}
        self._index(root)

    def _index(self, node: Subtotal) -> None:
        self._failed_parts[node.name] = set()
        self._first_failed[node.name] = len(node.parts)
        for position, part in enumerate(node.parts):
            if isinstance(part, str):
                self._test_places[part] = (node, position)
            else:
                self._node_places[part.name] = (node, position)
                self._index(part)

    def reaches(self, test: str) -> bool:
        place: tuple[Subtotal, int] | None = self._test_places[test]
        while place:
            node, position = place
            if node.stops and position > self._first_failed[node.name]:
                return False
            place = self._node_places.get(node.name)
        return True

    def record(self, result: TestResult) -> None:
        place = None if result.verdict in _PASSING else self._test_places[result.name]
        while place:
            node, position = place
            self._failed_parts[node.name].add(position)
            self._first_failed[node.name] = min(self._first_failed[node.name], position)
            place = self._node_places.get(node.name) if self._fails(node) else None

    def _fails(self, node: Subtotal) -> bool:
        failed = self._failed_parts[node.name]
        if node.demands == "any":
            return len(failed) == len(node.parts) or (node.stops and 0 in failed)
        return node.demands == "all" and bool(failed)

    def rescored(self, result: RunResult, counted: Sequence[TestResult]) -> RunResult:
        """`result` with the tree's scores and verdict. `counted` are the tests that it reached."""
        shares = {test.name: test.score for test in counted if test.verdict in _PASSING}
        scores: dict[str, float] = {}
        excess: list[str] = []

        def score_of(part: Subtotal | str, void: bool) -> float:
            if isinstance(part, str):
                return 0.0 if void else shares.get(part, 0.0) * self._weights[part]
            void = void or self._fails(part)
            reached = self._first_failed[part.name] + 1 if part.stops else len(part.parts)
            values = [score_of(one, void) for one in part.parts[:reached]]
            score = scores[part.name] = part.combined(values)
            if part.most is not None and score > part.most * (1 + 10 * _SLACK):
                excess.append(f"{part.name} scores {score:g}, and its maximum is {part.most:g}")
            return score

        total = round(score_of(self._root, False), 6)
        groups = tuple(replace(one, score=scores.get(one.name, 0.0)) for one in result.groups)
        result = replace(result, score=total, groups=groups)
        if result.verdict is Verdict.JE:
            return result
        if excess:
            return replace(result, verdict=Verdict.JE, message=excess[0], failed_test=None)
        passes = not self._fails(self._root)
        if passes and total >= result.max_score - _SLACK and total > 0:
            return replace(result, verdict=Verdict.AC, message="", failed_test=None)
        excused = (Verdict.SKIP, *((Verdict.AC,) if passes else _PASSING))
        failures = (test for test in counted if test.verdict not in excused)
        # A test that is worth nothing decides only where no other does.
        first = min(failures, key=lambda test: not self._weights[test.name], default=None)
        if first is None:
            return result
        return replace(result, verdict=first.verdict, message=first.message, failed_test=first.name)
