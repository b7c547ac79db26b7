"""Runs a script in the interpreter that is already up, as `python3 script.py` would."""

from __future__ import annotations

import _imp
import _thread
import atexit
import builtins
import gc
import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from types import CodeType
    from typing import Any, NoReturn

# Modules that hold no state from one child to the next. `random` reseeds itself after a fork.
# fmt: off
_PRELOADABLE = frozenset((
    "__future__", "argparse", "array", "bisect", "cmath", "collections", "collections.abc", "copy",
    "dataclasses", "datetime", "decimal", "enum", "fractions", "functools", "heapq", "itertools",
    "json", "math", "operator", "queue", "random", "re", "statistics", "string", "typing",
))
# fmt: on
_OUR_MODULES = (__package__, "ctypes", "struct", "resource", "select")
# Alive for as long as we are, although no script sees them.
_hidden: list[object] = []


def prepare(environment: dict[str, str]) -> None:
    """In the launcher: clear away what a fresh interpreter would not have."""
    os.environ.clear()
    os.environ.update(environment)
    sys.path_importer_cache.pop(sys.path.pop(0), None)
    for name in list(sys.modules):
        if name == "__main__" or name.partition(".")[0] in _OUR_MODULES:
            _hidden.append(sys.modules.pop(name))
    sys.modules["__main__"] = type(sys)("__main__")


def preload(imports: Iterable[str]) -> None:
    """In the launcher: import once what would otherwise be imported for every test."""
    for name in imports:
        if name not in sys.modules and name in _PRELOADABLE:
            __import__(name)
            gc.freeze()


def run(request: dict[str, Any]) -> NoReturn:
    """In the confined child."""
    sys.argv = list(request["argv"][1:])
    script = sys.argv[0]
    sys.path.insert(0, script.rpartition("/")[0])
    sys.dont_write_bytecode = True
    os.environ.update(request["environment"])
    for name in request["siblings"]:
        # A cold interpreter would find the sibling before the standard module of that name.
        if name not in _STARTUP_MODULES:
            sys.modules.pop(name, None)
    modules_before = len(sys.modules)
    _discount_our_frames()
    status = _execute(script, request["bytecode"])
    if len(sys.modules) == modules_before and not _has_work_at_exit() and _tear_down():
        os._exit(status)
    # The real thing takes milliseconds, as it touches every page that we share with the launcher.
    raise SystemExit(status)


def _execute(script: str, bytecode: str | None) -> int:
    namespace = sys.modules["__main__"].__dict__
    namespace.update(__file__=script, __builtins__=builtins, __cached__=None, __annotations__={})
    try:
        exec(_load(script, bytecode), namespace)
    except SystemExit as leaving:
        if leaving.code is None or isinstance(leaving.code, int):
            return (leaving.code or 0) & 0xFF
        print(leaving.code, file=sys.stderr or sys.__stderr__)
        return 1
    except BaseException as error:
        theirs = error.__traceback__ and error.__traceback__.tb_next
        try:
            sys.excepthook(type(error), error.with_traceback(theirs), theirs)
        except SystemExit as leaving:
            return leaving.code if isinstance(leaving.code, int) else int(leaving.code is not None)
        return 1
    return 0


def _load(script: str, bytecode: str | None) -> CodeType:
    with open(bytecode or script, "rb", buffering=0) as file:
        data = file.read()
    if not bytecode:
        return compile(data, script, "exec", dont_inherit=True)
    code: CodeType = marshal.loads(data)
    _imp._fix_co_filename(code, script)  # type: ignore[attr-defined]
    return code


def _discount_our_frames() -> None:
    """Lets the script recurse exactly as deep as it could in a fresh interpreter."""
    get_limit, set_limit = sys.getrecursionlimit, sys.setrecursionlimit
    # The command line, run, _execute and, before 3.12, the call of exec.
    ours = 3 + (sys.version_info < (3, 12))

    def getrecursionlimit() -> int:
        return get_limit() - ours

    def setrecursionlimit(limit: int, /) -> None:
        set_limit(limit + ours if 0 < limit < (1 << 31) - ours else limit)

    setrecursionlimit(get_limit())
    sys.getrecursionlimit, sys.setrecursionlimit = getrecursionlimit, setrecursionlimit


def _has_work_at_exit() -> bool:
    if atexit._ncallbacks() > _STARTUP_CALLBACKS or _thread._count():
        return True
    # A thread counts only from its first instruction.
    return "threading" in sys.modules and bool(sys.modules["threading"].active_count() > 1)


def _tear_down() -> bool:
    """Flushes and finalizes the script's objects. False where that left anything in doubt."""
    try:
        _flush(sys.stdout, sys.stderr)
        sys.stdin, sys.stdout, sys.stderr = sys.__stdin__, sys.__stdout__, sys.__stderr__
        del sys.modules["__main__"]
        gc.collect()
        _flush(sys.stdout, sys.stderr)
    except Exception:
        return False
    # An open file that outlived the script's globals still has to be closed.
    return not any(hasattr(kind, "__del__") for kind in set(map(type, gc.get_objects())))


def _flush(*streams: Any) -> None:
    for stream in streams:
        if stream is not None and not getattr(stream, "closed", False):
            stream.flush()


_STARTUP_MODULES = frozenset(sys.modules["__main__"].__dict__.get("startup", ()))
_STARTUP_CALLBACKS = atexit._ncallbacks()
