"""Progress on standard error: a live line on a terminal, plain lines in a pipe."""

import sys
import threading
import time
from typing import Self

from judge.model.events import Progress
from judge.report import text

# A command that ends sooner shows nothing, and never pays for importing rich.
_DELAY = 0.25
_REDRAW_PERIOD = 0.1
_PIPE_DELAY, _PIPE_PERIOD = 1.0, 5.0


class ProgressDisplay:
    """A Listener. It only notes the latest event; a thread of its own does the drawing."""

    def __init__(self) -> None:
        self._latest: Progress | None = None
        self._stage_began = time.monotonic()
        self._finished = threading.Event()
        self._thread = threading.Thread(target=self._draw if sys.stderr.isatty() else self._log)

    def __call__(self, event: Progress) -> None:
        if self._latest is None or event.stage != self._latest.stage:
            self._stage_began = time.monotonic()
        self._latest = event

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._finished.set()
        self._thread.join()

    def _describe(self, event: Progress) -> str:
        elapsed = time.monotonic() - self._stage_began
        if event.total is None:
            return f"{event.done:,} at {event.done / elapsed:,.0f} a second" if event.done else ""
        count = f"{event.done:,}/{event.total:,}"
        if elapsed < 3 or not event.done:
            return count
        left = round(elapsed / event.done * (event.total - event.done))
        return f"{count}, about {left // 60}:{left % 60:02} left"

    def _log(self) -> None:
        pause = _PIPE_DELAY
        while not self._finished.wait(pause):
            if event := self._latest:
                line = f"{text.visible(event.stage)} {self._describe(event)}".rstrip()
                print(line, file=sys.stderr, flush=True)
                pause = _PIPE_PERIOD

    def _draw(self) -> None:
        if self._finished.wait(_DELAY):
            return
        from rich import progress
        from rich.console import Console

        with progress.Progress(
            progress.SpinnerColumn(),
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(24),
            progress.TextColumn("{task.fields[detail]}", markup=False),
            console=Console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        ) as bar:
            task = bar.add_task("working", total=None, detail="")
            while not self._finished.is_set():
                if event := self._latest:
                    # `update` cannot set a total back to None.
                    bar.tasks[0].total = event.total
                    bar.update(
                        task,
                        description=text.visible(event.stage),
                        completed=min(event.done, (event.total or 1) - 0.01),
                        detail=self._describe(event),
                        refresh=True,
                    )
                self._finished.wait(_REDRAW_PERIOD)
