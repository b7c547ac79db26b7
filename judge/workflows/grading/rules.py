"""From graded submissions to standings. Nothing here runs or reads anything."""

from collections.abc import Iterable, Sequence

from judge.model.contest import Rules
from judge.model.grading import Cell, Graded, Standing
from judge.model.verdict import Verdict


def is_in_time(rules: Rules, submitted: float | None) -> bool:
    if submitted is None:
        return True
    return submitted >= 0 and (rules.duration is None or submitted < rules.duration)


def standings(
    rules: Rules,
    max_scores: dict[str, float],
    submissions: Iterable[Graded],
    contestants: Iterable[str] = (),
) -> tuple[Standing, ...]:
    """`contestants` get a row even if they have no submission."""
    tried: dict[str, dict[str, list[Graded]]] = {name: {} for name in contestants}
    for one in sorted(submissions, key=lambda one: one.submitted or 0):
        problems = tried.setdefault(one.contestant, {})
        if one.counted:
            problems.setdefault(one.problem, []).append(one)

    rows = []
    for contestant, problems in tried.items():
        cells = {
            label: _icpc(rules, problems[label])
            if rules.name == "icpc"
            else _ioi(rules, problems[label], max_score)
            for label, max_score in max_scores.items()
            if label in problems
        }
        score = round(sum((cell.score for cell in cells.values()), 0.0), 6)
        penalty = sum(cell.penalty for cell in cells.values())
        last_solve = max((cell.minute or 0 for cell in cells.values()), default=0)
        rows.append(((-score, penalty, last_solve), contestant, cells))
    rows.sort(key=lambda row: (row[0], row[1].casefold(), row[1]))

    ranks: dict[tuple[float, int, int], int] = {}
    return tuple(
        Standing(
            rank=ranks.setdefault(merit, position),
            contestant=contestant,
            solved=sum(cell.solved for cell in cells.values()),
            score=abs(merit[0]),
            penalty=merit[1],
            problems=cells,
        )
        for position, (merit, contestant, cells) in enumerate(rows, 1)
    )


def frozen_standings(
    rules: Rules, max_scores: dict[str, float], submissions: Iterable[Graded]
) -> tuple[Standing, ...] | None:
    """Made only from what came before the freeze, so that nothing later can show in them."""
    if rules.frozen_from is None:
        return None
    before = [one for one in submissions if (one.submitted or 0) < rules.frozen_from]
    return standings(rules, max_scores, before)


def _icpc(rules: Rules, tries: Sequence[Graded]) -> Cell:
    rejected = pending = 0
    # With no times there is no order, so the solve is taken to be last and nothing costs time.
    if tries[0].submitted is None:
        tries = sorted(tries, key=lambda one: one.verdict is Verdict.AC)
    for one in tries:
        if one.verdict is Verdict.AC:
            if one.submitted is None:
                return Cell(True, 1.0, rejected + 1, 0)
            minute = int(one.submitted // 60)
            return Cell(True, 1.0, rejected + 1, pending, minute, minute + rejected * rules.penalty)
        if one.verdict is Verdict.JE:
            pending += 1
        elif one.verdict is not Verdict.CE or rules.compile_penalty:
            rejected += 1
    return Cell(False, 0.0, rejected, pending)


def _ioi(rules: Rules, tries: Sequence[Graded], max_score: float) -> Cell:
    judged = [one for one in tries if one.verdict is not Verdict.JE]
    counting = judged[-1:] if rules.counts == "last" else judged
    score = max((one.score for one in counting), default=0.0)
    if rules.counts == "groups":
        best: dict[str, float] = {}
        for one in judged:
            for group, points in one.groups.items():
                best[group] = max(best.get(group, 0.0), points)
        score = max(round(sum(best.values(), 0.0), 6), score)
    accepted = any(one.verdict is Verdict.AC for one in counting)
    solved = score >= max_score if max_score else accepted
    return Cell(solved, score, len(judged), len(tries) - len(judged))
