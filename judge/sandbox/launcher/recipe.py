"""How to start a program, worked out once for all of its runs.

After a fork, the first touch of each page costs microseconds in both processes, so the work done
per run is kept as small as it can be.
"""

from __future__ import annotations

import marshal
import resource

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def capped(limit: int, value: int) -> tuple[int, tuple[int, int]]:
    """Arguments for setrlimit that lower a limit for good, as far as `value`."""
    ceiling = resource.getrlimit(limit)[1]
    if ceiling != resource.RLIM_INFINITY:
        value = min(value, ceiling)
    return limit, (value, value)


class Recipe:
    def __init__(self, packed: bytes) -> None:
        fields: dict[str, Any] = marshal.loads(packed)
        self.epoch: int = fields["epoch"]
        self.cwd: str = fields["cwd"]
        self.readable: tuple[str, ...] = fields["readable"]
        self.writable: tuple[str, ...] = fields["writable"]
        self.profile: str = fields["profile"]
        self.processes = self.profile == "processes"
        self.environment: dict[str, str] = fields["environment"]
        self.warm: bool = fields["warm"]
        self.bytecode: str | None = fields["bytecode"]
        self.imports: tuple[str, ...] = fields["imports"]
        self.siblings: tuple[str, ...] = fields["siblings"]
        self.cpu: float = fields["cpu"]
        self.wall: float = fields["wall"]
        self.memory: int = fields["memory"]
        self.output: int = fields["output"]
        self.disk: int = fields["disk"]
        # The positions of the streams that are held to `output`.
        self.outputs: tuple[int, ...] = fields["outputs"]
        # The core that the launcher keeps to, and those that the program may use.
        self.home: tuple[int, ...] = fields["home"]
        self.cores: tuple[int, ...] = fields["cores"]
        self.timeless = self.cpu == float("inf")
        # One byte more than is allowed, so that going over can be seen.
        self.limits = [capped(resource.RLIMIT_FSIZE, self.disk + 1)]
        if not self.timeless:
            # Only matters if the launcher is killed outright.
            self.limits.append(capped(resource.RLIMIT_CPU, int(self.cpu) + 3))
        self.ruleset = -1
