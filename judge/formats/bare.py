"""A folder of NAME.in, each with NAME.ans or NAME.out."""

import os
from pathlib import Path

from judge.formats.stored import stored_tests
from judge.model.errors import InputError
from judge.model.problem import Group, Problem


def load_bare(folder: Path) -> Problem:
    inputs = [
        name for name in os.listdir(folder) if name.lower().endswith(".in") and name[0] != "."
    ]
    if not inputs:
        raise InputError(folder, "no tests: the folder holds neither spec.yaml nor any NAME.in")
    tests = stored_tests(folder, inputs)
    for test in tests:
        if test.answer is None:
            raise InputError(test.input, f"no answer: add {test.name}.ans or {test.name}.out")
    return Problem(folder.resolve().name, folder, (Group("tests", 100.0, tuple(tests)),))
