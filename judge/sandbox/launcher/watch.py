"""One running program, held to its bounds."""

from __future__ import annotations

import os
import sys
from time import monotonic

from .meters import disk_used

TYPE_CHECKING = False
if TYPE_CHECKING:
    from resource import struct_rusage
    from typing import Any

    from .meters import PortableMeter, ProcMeter
    from .recipe import Recipe

# A program fills some megabytes in this time, and most tests end before the first sample.
_SAMPLE_PERIOD = 0.005
_RELAXED_PERIOD = 0.025
# A longer gap between samples was the launcher's own wait, and says nothing of the program.
_LONGEST_INTERVAL = 0.1
_MOST_TASKS = 300
_SETTLING_TIME = 0.15
# How many times its wall time a program may wait for a core before we give up on the machine.
_PATIENCE = 15
_MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024
_SIGKILL = 9


class Watch:
    def __init__(
        self, run: int, pid: int, recipe: Recipe, outputs: list[int], began: float
    ) -> None:
        self.run = run
        self.pid = pid
        self.recipe = recipe
        self.partner: Watch | None = None
        self._outputs = outputs
        self._began = self._sampled = began
        self._period = _RELAXED_PERIOD if recipe.processes or recipe.timeless else _SAMPLE_PERIOD
        self.due = began + self._period
        self._runnable = True
        self._idle = 0.0
        self._idle_allowed = float("inf")
        self._memory = 0
        self._stopped_for: str | None = None

    def stop(self, reason: str) -> None:
        self._stopped_for = self._stopped_for or reason
        # The child may not have made its group yet.
        for kill in (os.kill, os.killpg):
            try:
                kill(self.pid, _SIGKILL)
            except OSError:
                continue

    def stop_once_idle(self) -> None:
        self._idle_allowed = self._idle + _SETTLING_TIME

    def sample(self, meter: ProcMeter | PortableMeter) -> None:
        recipe = self.recipe
        usage = meter.measure(self.pid, recipe.processes)
        now = monotonic()
        self._runnable = usage.runnable
        # Waiting for a core, or for a partner that is at work, is not the program's doing.
        if not usage.runnable and not (self.partner and self.partner._runnable):
            self._idle += min(now - self._sampled, _LONGEST_INTERVAL)
        self._sampled = now
        self.due = now + self._period
        self._memory = max(self._memory, usage.memory)
        wall = now - self._began
        reason = self._overflow()
        if usage.memory > recipe.memory:
            reason = "memory"
        elif usage.cpu > recipe.cpu:
            reason = "cpu"
        elif usage.threads > _MOST_TASKS:
            reason = "threads"
        elif min(wall, usage.cpu + self._idle) > recipe.wall:
            reason = "wall"
        elif self._idle > self._idle_allowed:
            reason = "request"
        elif wall > recipe.wall * _PATIENCE + (self.partner is not None) * 60:
            reason = "starvation"
        if reason:
            self.stop(reason)

    def _overflow(self) -> str | None:
        recipe = self.recipe
        for descriptor in self._outputs:
            if os.fstat(descriptor).st_size > recipe.output:
                return "output"
        if recipe.writable and disk_used(recipe.writable) > recipe.disk:
            return "disk"
        return None

    def finish(self, status: int, usage: struct_rusage, ended: float) -> tuple[Any, ...]:
        """The fields of Facts, once the program has been reaped."""
        self._runnable = False
        exceeded = self._stopped_for or self._overflow()
        for descriptor in self._outputs:
            os.close(descriptor)
        return (
            os.WEXITSTATUS(status) if os.WIFEXITED(status) else -os.WTERMSIG(status),
            usage.ru_utime + usage.ru_stime,
            ended - self._began,
            self._idle,
            max(self._memory, usage.ru_maxrss * _MAXRSS_UNIT),
            exceeded,
        )
