"""Running a language's build steps, confined, in a fresh folder."""

import os
import shutil
import sys
from pathlib import Path

from msgspec import Struct

from judge.model.errors import JudgeError
from judge.model.limits import COMPILER_LIMITS, MB
from judge.programs.cache import Cache, paths_under, remove
from judge.programs.executable import fill_environment
from judge.programs.languages import SCRIPTED_ID, Values, expand
from judge.programs.sources import Sources
from judge.programs.toolchains import Toolchain
from judge.programs.visibility import Visibility
from judge.sandbox.command import ENVIRONMENT, Bounds, Command, Facts, Warm
from judge.sandbox.sandbox import Sandbox
from judge.sandbox.streams import Stream

STEPS = str(Path(__file__).with_name("steps"))
_LONGEST_MESSAGE = 16_000
_DISK_FULL = ("No space left on device", "Disk quota exceeded")
_EXCEEDED = {
    "cpu": f"the compiler needed more than {COMPILER_LIMITS.time:g} s",
    "wall": "the compiler was blocked for too long",
    "memory": f"the compiler needed more than {COMPILER_LIMITS.memory // MB} MB of memory",
    "output": f"the compiler wrote more than {COMPILER_LIMITS.output // MB} MB",
    "disk": f"the compiler wrote more than {COMPILER_LIMITS.output // MB} MB",
    "threads": "the compiler started too many processes",
}


class Failure(Struct, frozen=True):
    message: str
    # Whether the same sources would surely fail in the same way again.
    certain: bool


def compile_into_cache(
    sandbox: Sandbox,
    cache: Cache,
    visibility: Visibility,
    toolchain: Toolchain,
    sources: Sources,
    steps: list[str],
    precompiled: list[str],
    key: str,
) -> Failure | None:
    if sources.refusal:
        return Failure(sources.refusal, certain=False)
    folder = cache.new_folder()
    scratch = f"{folder}/.scratch"
    try:
        os.mkdir(scratch)
        for name, text in sources.files.items():
            path = Path(folder, name)
            if "/" in name:
                path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text)
            if sources.language_id == SCRIPTED_ID:
                path.chmod(0o700)
        values: Values = {
            **toolchain.values,
            "flags": [*toolchain.values["flags"], *sources.flags],
            "dir": [folder],
            "scratch": [scratch],
            "main": [sources.main],
            "sources": sources.compiled,
            "include": sources.include,
            "source_path": [":".join(sources.include or ["."])],
            "precompiled": precompiled,
            "steps": [STEPS],
            "judge_python": [os.path.realpath(sys.executable)],
        }
        for step in steps:
            command = _command(step, values, toolchain, visibility)
            with Stream.empty() as log, Stream.open(os.devnull) as nothing:
                facts = sandbox.run(command, Bounds.of(COMPILER_LIMITS), [nothing, log, log])
                if facts.status or facts.exceeded:
                    return _failure(facts, log, folder)
        remove(scratch)
        # A confined linker cannot mark its output as executable.
        for made in paths_under(folder):
            os.chmod(made, 0o700)
        cache.keep(key, folder)
        return None
    finally:
        remove(folder)


def _command(step: str, values: Values, toolchain: Toolchain, visibility: Visibility) -> Command:
    argv = expand(step, values)
    folder, scratch = values["dir"][0], values["scratch"][0]
    search_path = f"{os.path.dirname(toolchain.tool)}:{ENVIRONMENT['PATH']}"
    if "/" not in argv[0]:
        argv[0] = shutil.which(argv[0], path=search_path) or argv[0]
    paths = toolchain.readable
    if "{judge_python}" in step:
        paths += (argv[0], f"{sys.base_prefix}/lib")
        argv[1:1] = ["-I", "-S"]
    warm = toolchain.warm and argv[0] == toolchain.tool and argv[1].startswith(STEPS)
    environment = {"PATH": search_path, "HOME": scratch, "TMPDIR": scratch}
    return Command(
        tuple(argv),
        cwd=folder,
        readable=(*visibility.readable(paths), STEPS, *values["precompiled"]),
        writable=(folder,),
        profile="plain" if warm else "processes",
        environment=tuple(environment.items())
        + fill_environment(toolchain.language.build_environment, values),
        warm=Warm(toolchain.version) if warm else None,
    )


def _failure(facts: Facts, log: Stream, folder: str) -> Failure:
    message = log[:_LONGEST_MESSAGE].decode(errors="replace").replace(f"{folder}/", "").strip()
    if any(cause in message for cause in _DISK_FULL) and _is_nearly_full(folder):
        raise JudgeError(os.path.dirname(folder), "the disk is full")
    if facts.exceeded == "starvation":
        raise JudgeError("compiler", "the machine is too busy to run it")
    if facts.exceeded:
        return Failure(f"{_EXCEEDED[facts.exceeded]}\n{message}".strip(), certain=False)
    certain = facts.status > 0 and "Killed" not in message and not _is_nearly_full(folder)
    return Failure(message or f"the compiler ended with status {facts.status}", certain)


def _is_nearly_full(folder: str) -> bool:
    return shutil.disk_usage(folder).free < COMPILER_LIMITS.output
