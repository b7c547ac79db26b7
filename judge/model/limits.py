from msgspec import Struct

MB = 1 << 20


class Limits(Struct, frozen=True):
    """What one run may use: seconds of CPU time, and bytes of resident memory and of output."""

    time: float = 2.0
    memory: int = 256 * MB
    output: int = 64 * MB


CHECKER_LIMITS = Limits(time=10.0, memory=2048 * MB)
GENERATOR_LIMITS = Limits(time=60.0, memory=2048 * MB, output=1024 * MB)
COMPILER_LIMITS = Limits(time=30.0, memory=2048 * MB, output=256 * MB)
