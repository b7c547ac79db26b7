"""`--watch`: a command that runs again on each save."""

import time
from collections.abc import Callable, Sequence
from typing import NoReturn

import click

from judge.model.errors import Error
from judge.report import text
from judge.report.output import print_error, print_lines
from judge.workflows.watch import saves


def on_each_save(
    act: Callable[[], object], paths: Sequence[str], written: Sequence[str], *, as_json: bool
) -> NoReturn:
    """Ends only on a signal. An error is shown like a result, since the next save may cure it."""
    changes = saves(paths, written)
    while True:
        next(changes)
        if not as_json:
            click.clear()
        try:
            act()
        except Error as error:
            print_error(error, as_json=as_json)
        waiting = f"Judged at {time.strftime('%H:%M:%S')}. Waiting for a save; Ctrl-C stops."
        print_lines(["", text.dim(waiting)], to_stderr=True)
