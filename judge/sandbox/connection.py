"""The judge's end of one launcher process."""

import os
import resource
import socket
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from judge.model.errors import JudgeError
from judge.sandbox.command import ENVIRONMENT
from judge.sandbox.launcher import wire
from judge.sandbox.streams import Stream

# Start-up code in .pth files is skipped: every child would inherit what it loads and holds.
_SITE = "import site; site.exec = lambda line: None; site.main()"
_BOOT = """import sys
sys.path[: not sys.flags.isolated] = []
{site}
startup = list(sys.modules)
sys.path.insert(0, sys.argv[2])
from launcher import serve, warm
warm.run(*serve.serve())"""
_LARGEST_STACK = 4 << 30


def _stack_size() -> int:
    """Far above any memory limit, so that deep recursion is MLE and never a crash.

    Not unlimited, which would leave each thread 2 MB. Not above the machine's memory, which the
    kernel would refuse to map for a thread.
    """
    size = min(_LARGEST_STACK, os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") * 3 // 4)
    ceiling = resource.getrlimit(resource.RLIMIT_STACK)[1]
    return size if ceiling == resource.RLIM_INFINITY else min(size, ceiling)


class Connection:
    """A launcher in `python`, or with None a lean one that only executes programs."""

    def __init__(self, python: str | None, confinement: dict[str, Any] | None) -> None:
        self._channel, theirs = socket.socketpair()
        self._sending = threading.Lock()
        self._replies: dict[int, tuple[str, Any]] = {}
        self._abandoned: set[int] = set()
        self._log = Stream.empty()
        interpreter = [python, "-S"] if python else [sys.executable, "-I", "-S"]
        boot = _BOOT.format(site=_SITE if python else "")
        with theirs:
            self._process = subprocess.Popen(
                # The address space is laid out for the stack limit that holds at exec.
                [
                    *("/bin/sh", "-c", f'ulimit -S -s {_stack_size() >> 10} && exec "$@"', "sh"),
                    *(*interpreter, "-c", boot, str(theirs.fileno()), os.path.dirname(__file__)),
                ],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=self._log.descriptor,
                cwd="/",
                env=ENVIRONMENT,
                pass_fds=[theirs.fileno()],
                # Ctrl-C must not end it before it has ended its children.
                start_new_session=True,
            )
        settings: dict[str, object] = {"confinement": confinement, "environment": ENVIRONMENT}
        if confinement is None:
            import psutil

            settings["psutil_folder"] = os.path.dirname(psutil.__path__[0])
        self.send(settings)

    def fileno(self) -> int:
        return self._channel.fileno()

    @property
    def alive(self) -> bool:
        return self.fileno() >= 0 and self._process.poll() is None

    def send(self, message: object, descriptors: Sequence[int] = ()) -> None:
        # A launcher that is gone is reported by whoever waits for its reply.
        with self._sending, suppress(ConnectionError):
            wire.send(self._channel, message, descriptors)

    def has_reply(self, request: int) -> bool:
        return request in self._replies

    def receive(self) -> None:
        """Waits for one more reply."""
        try:
            (request, kind, value), _ = wire.receive(self._channel)
        except EOFError:
            log = self._log[-2000:].decode(errors="replace").strip()
            raise JudgeError("sandbox", f"a launcher ended unexpectedly. {log}".strip()) from None
        if kind == "unsupported":
            raise JudgeError(
                "sandbox",
                f"this system cannot confine programs ({value}). It takes Linux 5.13 or later "
                "with Landlock and seccomp enabled. To run code that you trust, with limits but "
                "unconfined, pass --no-sandbox",
            )
        if request in self._abandoned:
            self._abandoned.remove(request)
        else:
            self._replies[request] = (kind, value)

    def abandon(self, request: int) -> None:
        """Nobody will ask for this reply."""
        if self._replies.pop(request, None) is None:
            self._abandoned.add(request)

    def reply(self, request: int) -> Any:
        while request not in self._replies:
            self.receive()
        kind, value = self._replies.pop(request)
        if kind == "failed":
            raise JudgeError("sandbox", f"a program could not be started: {value}")
        return value

    def close(self, *, wait: bool = True) -> None:
        """The launcher sees its channel close, kills its children and exits."""
        self._channel.close()
        self._log.close()
        if wait:
            self._process.wait()
