import pytest
from scenery import PROBLEMS, needs_for

import judge

SOLUTIONS = [
    pytest.param(problem, solution, id=f"{problem.folder.name}/{solution.name}")
    for problem in map(judge.load, sorted(PROBLEMS.iterdir()))
    for solution in problem.solutions
]


@pytest.mark.parametrize(("problem", "solution"), SOLUTIONS)
def test_declared_verdict(problem, solution):
    needs_for(solution.name)
    assert judge.run(problem, solution.program.path).verdict in solution.expected.verdicts
