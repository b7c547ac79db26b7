"""Idle sandboxes, kept so that a library call in a loop does not start its launchers again."""

import atexit
import itertools
import os
import threading
from functools import cache
from typing import Any
from weakref import WeakSet

from judge.sandbox.capacity import available_memory
from judge.sandbox.gate import Gate
from judge.sandbox.sandbox import Sandbox


class Reserve:
    def __init__(self) -> None:
        self._all: WeakSet[Sandbox] = WeakSet()
        self._epochs = itertools.count()
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[Sandbox] = []
        # One for the whole process, so that "alone" holds across concurrent calls.
        self._gate = Gate(available_memory)

    def take(self, confinement: dict[str, Any] | None) -> Sandbox:
        with self._lock:
            fitting = [sandbox for sandbox in self._idle if sandbox.confinement == confinement]
            if fitting:
                sandbox = fitting[-1]
                self._idle.remove(sandbox)
            else:
                sandbox = Sandbox(confinement, self._gate)
                self._all.add(sandbox)
            sandbox.epoch = next(self._epochs)
        self._gate.measure_again()
        if not sandbox.healthy:
            sandbox.close()
        return sandbox

    def give_back(self, sandbox: Sandbox) -> None:
        sandbox.resume()
        with self._lock:
            self._idle.append(sandbox)

    def close(self) -> None:
        for sandbox in list(self._all):
            sandbox.close()

    def disown(self) -> None:
        """After a fork: the launchers stay the parent's, and must see its end when it comes."""
        for sandbox in list(self._all):
            sandbox.close(wait=False)
        self._start_afresh()


@cache
def process_reserve() -> Reserve:
    reserve = Reserve()
    atexit.register(reserve.close)
    os.register_at_fork(after_in_child=reserve.disown)
    return reserve
