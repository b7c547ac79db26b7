"""The launcher's loop: fork on request, watch the children, report how each one ended."""

from __future__ import annotations

import _signal
import _socket
import gc
import os
import resource
import sys
from select import select
from time import monotonic

from . import warm, wire
from .meters import PortableMeter, ProcMeter
from .recipe import Recipe, capped
from .watch import Watch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .confine import Confiner

# Pipes hold kernel memory, so descriptors are capped.
_MOST_DESCRIPTORS = 128
# Set-up failures have their own pipe, so that they never look like the program's crash.
_FAILURE_PIPE = wire.MOST_DESCRIPTORS
_FAILED_TO_START = 127
# Each holds a descriptor.
_MOST_RECIPES = 32
# The launcher catches these. It ignores none, because exec would pass that on.
_AS_PYTHON_STARTS = (
    (_signal.SIGTERM, _signal.SIG_DFL),
    (_signal.SIGHUP, _signal.SIG_DFL),
    (_signal.SIGCHLD, _signal.SIG_DFL),
    (_signal.SIGPIPE, _signal.SIG_IGN),
    (_signal.SIGXFSZ, _signal.SIG_IGN),
)


def serve() -> tuple[Recipe, tuple[str, ...]]:
    """Serves until the judge is gone. Returns only in a child that is to run a Python script."""
    channel = _take_channel(int(sys.argv[1]))
    server = None
    try:
        settings, _ = wire.receive(channel)
        try:
            server = _Server(channel, settings)
        except OSError as error:
            wire.send(channel, (None, "unsupported", error.strerror))
            # Stay, so that the judge's request does not meet a closed socket first.
            while True:
                wire.receive(channel)
        return server.loop()
    except BaseException as error:
        if server:
            server.stop_everything()
        if isinstance(error, (EOFError, ConnectionError)):
            os._exit(0)
        raise


def _take_channel(inherited: int) -> _socket.socket:
    """Moves the channel above the numbers that a child's streams will take, and fills those."""
    while (spare := os.dup(0)) <= _FAILURE_PIPE:
        pass
    os.dup2(inherited, spare)
    if inherited <= _FAILURE_PIPE:
        os.dup2(0, inherited)
    else:
        os.close(inherited)
    return _socket.socket(fileno=spare)


class _Server:
    def __init__(self, channel: _socket.socket, settings: dict[str, Any]) -> None:
        self._channel = channel
        self._watches: dict[int, Watch] = {}
        self._home: tuple[int, ...] = ()
        self._recipes: dict[bytes, Recipe] = {}
        self._confiner: Confiner | None = None
        self._meter: ProcMeter | PortableMeter
        if settings["confinement"]:
            from . import confine

            self._confiner = confine.Confiner(settings["confinement"])
            self._meter = ProcMeter()
        else:
            self._meter = PortableMeter(settings["psutil_folder"])
        self._failures, failure_end = os.pipe()
        os.dup2(failure_end, _FAILURE_PIPE, inheritable=False)
        os.close(failure_end)
        os.set_blocking(self._failures, False)
        self._signals = self._catch_signals()
        resource.setrlimit(*capped(resource.RLIMIT_NOFILE, _MOST_DESCRIPTORS))
        # Only a limit of exactly 1 also stops dumps that are piped to a crash handler.
        resource.setrlimit(*capped(resource.RLIMIT_CORE, 1))
        os.umask(0o022)
        warm.prepare(settings["environment"], keep=self)
        # Children then neither scan nor copy the launcher's objects.
        gc.freeze()

    def _catch_signals(self) -> int:
        _signal.pthread_sigmask(_signal.SIG_SETMASK, ())
        for number in range(1, 32):
            if _signal.getsignal(number) == _signal.SIG_IGN:
                _signal.signal(number, _signal.SIG_DFL)
        _signal.signal(_signal.SIGINT, _signal.default_int_handler)
        reading, writing = os.pipe()
        os.set_blocking(writing, False)
        _signal.set_wakeup_fd(writing, warn_on_full_buffer=False)
        for number, _ in _AS_PYTHON_STARTS:
            _signal.signal(number, lambda number, frame: None)
        return reading

    def loop(self) -> tuple[Recipe, tuple[str, ...]]:
        control = self._channel.fileno()
        sources = [control, self._signals]
        listener = self._confiner.listener if self._confiner else None
        if listener is not None:
            sources.append(listener)
        watches = self._watches
        while True:
            timeout = None
            if watches:
                timeout = max(0.0, min([watch.due for watch in watches.values()]) - monotonic())
            ready = select(sources, (), (), timeout)[0]
            if self._signals in ready:
                caught = os.read(self._signals, 4096)
                if _signal.SIGTERM in caught or _signal.SIGHUP in caught:
                    raise EOFError
                self._reap()
            if self._confiner and listener in ready:
                self._confiner.answer_thread_request()
            if control in ready:
                (verb, run, *details), descriptors = wire.receive(self._channel)
                if verb == "start":
                    recipe = self._start(run, descriptors, *details)
                    if recipe:
                        return recipe, details[1]
                elif verb == "stop":
                    self._stop(run, *details)
                else:
                    abi = self._confiner.abi if self._confiner else 0
                    wire.send(self._channel, (run, "ended", abi))
            for watch in watches.values():
                if watch.due <= monotonic():
                    watch.sample(self._meter)

    def _stop(self, run: int, once_idle: bool) -> None:
        for watch in self._watches.values():
            if watch.run == run and once_idle:
                watch.stop_once_idle()
            elif watch.run == run:
                watch.stop("request")

    def stop_everything(self) -> None:
        for watch in self._watches.values():
            watch.stop("request")

    def _recipe(self, packed: bytes) -> Recipe:
        recipe = self._recipes.get(packed)
        if recipe is None:
            recipe = Recipe(packed)
            warm.preload(recipe.imports)
            if self._confiner:
                recipe.ruleset = self._confiner.ruleset(recipe.readable, recipe.writable)
            # Oldest first. Those of an earlier command will never be asked for again.
            for key, old in list(self._recipes.items()):
                if old.epoch != recipe.epoch or len(self._recipes) >= _MOST_RECIPES:
                    del self._recipes[key]
                    if self._confiner:
                        os.close(old.ruleset)
            self._recipes[packed] = recipe
        return recipe

    def _start(
        self,
        run: int,
        descriptors: list[int],
        packed: bytes,
        argv: tuple[str, ...],
        partner: int | None,
    ) -> Recipe | None:
        """Forks. Gives the recipe in a child that is to run a Python script."""
        outputs = []
        try:
            recipe = self._recipe(packed)
            if recipe.home != self._home:
                os.sched_setaffinity(0, recipe.home)
                self._home = recipe.home
            began = monotonic()
            pid = os.fork()
        except OSError as error:
            wire.send(self._channel, (run, "failed", str(error)))
        else:
            if pid == 0:
                self._become(recipe, argv, descriptors)
                return recipe
            outputs = [descriptors[index] for index in recipe.outputs]
            watch = Watch(run, pid, recipe, outputs, began)
            for other in self._watches.values():
                if other.run == partner:
                    watch.partner, other.partner = other, watch
            self._watches[pid] = watch
        for descriptor in descriptors:
            if descriptor not in outputs:
                os.close(descriptor)
        return None

    def _become(self, recipe: Recipe, argv: tuple[str, ...], descriptors: list[int]) -> None:
        """In the child. Returns only where a Python script is to run in this interpreter."""
        try:
            os.setpgid(0, 0)
            if recipe.home != recipe.cores:
                os.sched_setaffinity(0, recipe.cores)
            os.chdir(recipe.cwd)
            count = 0
            for descriptor in descriptors:
                os.dup2(descriptor, count)
                count += 1
            for limit, values in recipe.limits:
                resource.setrlimit(limit, values)
            if self._confiner:
                self._confiner.enter(recipe.ruleset, recipe.profile)
            os.closerange(count, _FAILURE_PIPE)
            os.closerange(_FAILURE_PIPE + 1, _MOST_DESCRIPTORS)
            if not recipe.warm:
                os.execve(argv[0], argv, recipe.environment)
            self._channel.detach()
            _signal.set_wakeup_fd(-1)
            for number, handler in _AS_PYTHON_STARTS:
                _signal.signal(number, handler)
            os.close(_FAILURE_PIPE)
        except BaseException as error:
            try:
                os.write(_FAILURE_PIPE, ascii(str(error))[1:-1][:1000].encode())
            finally:
                os._exit(_FAILED_TO_START)

    def _reap(self) -> None:
        while self._watches:
            pid, status, usage = os.wait4(-1, os.WNOHANG)
            if pid == 0:
                return
            ended = monotonic()
            watch = self._watches.pop(pid, None)
            if watch is None:
                continue
            if watch.recipe.processes or not self._confiner:
                _clear_group(pid)
            reply: tuple[str, object] = ("ended", watch.finish(status, usage, ended))
            if status == _FAILED_TO_START << 8 and select([self._failures], (), (), 0)[0]:
                reply = ("failed", os.read(self._failures, 4096).decode())
            wire.send(self._channel, (watch.run, *reply))


def _clear_group(leader: int) -> None:
    """Kills what a program left behind, and waits until it can write no more."""
    try:
        os.killpg(leader, _signal.SIGKILL)
        while True:
            os.waitpid(-leader, 0)
    except OSError:
        return
