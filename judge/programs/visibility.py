"""Keeps problems, submissions and results out of what a toolchain's programs may read."""

import os
import threading
from pathlib import Path

from judge.sandbox import roots


class Visibility:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._hidden: set[str] = set()
        self._granted: dict[tuple[str, ...], tuple[str, ...]] = {}

    def hide(self, path: Path | str) -> None:
        real = os.path.realpath(path)
        with self._lock:
            if real in self._hidden:
                return
            self._hidden.add(real)
            granted = {root for roots_ in self._granted.values() for root in roots_}
            if any(f"{real}/".startswith(f"{root}/") for root in granted):
                self._granted.clear()

    def readable(self, toolchain_paths: tuple[str, ...]) -> tuple[str, ...]:
        with self._lock:
            if toolchain_paths not in self._granted:
                wanted = (*roots.SYSTEM, *toolchain_paths)
                self._granted[toolchain_paths] = roots.without(wanted, self._hidden)
            return self._granted[toolchain_paths]
