"""Decides which programs may run at the same time."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Gate:
    """Admits runs while their memory limits fit together, or one run with nothing beside it."""

    def __init__(self, available_memory: Callable[[], int]) -> None:
        self._available_memory = available_memory
        # Measured when a second run first asks to enter.
        self._memory: int | None = None
        self._changed = threading.Condition()
        self._reserved = 0
        self._inside = 0
        # Waiting or inside. While there are any, no ordinary run enters.
        self._loners = 0

    def measure_again(self) -> None:
        self._memory = None

    @contextmanager
    def admit(self, memory: int, *, alone: bool = False) -> Iterator[None]:
        with self._changed:
            self._loners += alone
            try:
                while not self._has_room(memory, alone):
                    self._changed.wait()
            except BaseException:
                self._loners -= alone
                self._changed.notify_all()
                raise
            self._inside += 1
            self._reserved += memory
        try:
            yield
        finally:
            with self._changed:
                self._inside -= 1
                self._reserved -= memory
                self._loners -= alone
                self._changed.notify_all()

    def _has_room(self, memory: int, alone: bool) -> bool:
        if alone or self._loners:
            return alone and not self._inside
        if not self._inside:
            return True
        available = self._memory = self._memory or self._available_memory()
        return self._reserved + memory <= available
