"""What goes into the sandbox, and what comes back."""

import math
from typing import Literal

from msgspec import Struct

from judge.model.limits import MB, Limits

# Every program gets this environment, and nothing of the judge's.
ENVIRONMENT = {
    "PATH": "/usr/local/bin:/usr/bin:/bin",
    "LANG": "C.UTF-8",
    "ONLINE_JUDGE": "1",
    # Forked interpreters share a hash seed, so it is pinned for all of them.
    "PYTHONHASHSEED": "0",
    # Idle BLAS threads spin, and CPU time counts every thread.
    "OPENBLAS_NUM_THREADS": "1",
}
STDERR_ALLOWANCE = 64 * MB

# Beyond threads, what a program may make. The JVM needs a socket pair to open a file channel, and
# a compiler needs that and processes.
Profile = Literal["plain", "socket-pair", "processes"]
Exceeded = Literal["cpu", "wall", "memory", "output", "disk", "threads", "starvation", "request"]


class Warm(Struct, frozen=True):
    """Says that a command is `python script args`, which a running CPython can take over."""

    # A launcher that outlasted an upgrade of its interpreter must not serve the new one.
    version: str = ""
    # The script's marshalled code.
    bytecode: str | None = None
    imports: tuple[str, ...] = ()
    # Modules beside the script.
    siblings: tuple[str, ...] = ()


class Command(Struct, frozen=True):
    argv: tuple[str, ...]
    cwd: str
    readable: tuple[str, ...]
    writable: tuple[str, ...] = ()
    profile: Profile = "plain"
    environment: tuple[tuple[str, str], ...] = ()
    warm: Warm | None = None


class Bounds(Struct, frozen=True):
    """Where the launcher stops a program."""

    cpu: float
    # CPU time plus the time asleep or blocked. Waiting for a free core does not count.
    wall: float
    memory: int
    output: int

    @classmethod
    def of(cls, limits: Limits, *, overtime: float = 1.0) -> "Bounds":
        wall = limits.time + max(limits.time, 1.0)
        return cls(limits.time * overtime, wall, limits.memory, limits.output)

    @classmethod
    def timeless(cls, limits: Limits) -> "Bounds":
        """For a program that serves many calls, each of which its caller times."""
        return cls(math.inf, math.inf, limits.memory, limits.output)


class Facts(Struct, frozen=True):
    """How a program ended."""

    # The exit status, or minus the signal.
    status: int
    cpu: float
    wall: float
    # The part of the wall time spent asleep or blocked.
    idle: float
    # Peak resident bytes.
    memory: int
    # Why the launcher stopped it.
    exceeded: Exceeded | None

    @property
    def starved(self) -> bool:
        """Whether it spent much of its time waiting for a core."""
        return self.wall - self.idle - self.cpu > max(0.25 * self.wall, 0.1)
