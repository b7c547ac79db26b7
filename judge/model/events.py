"""Progress, on its way up to whoever shows it."""

from collections.abc import Callable

from msgspec import Struct


class Progress(Struct, frozen=True):
    stage: str
    done: int = 0
    # None where the end is not known.
    total: int | None = None


# Called from worker threads.
Listener = Callable[[Progress], None]
