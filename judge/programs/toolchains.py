"""Finding a language's real compiler or interpreter, past shims, once."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import msgspec

from judge.model.errors import InputError, JudgeError
from judge.programs.cache import Cache, key_of
from judge.programs.languages import Language

_PROBE_SECONDS = 60
# asdf and mise choose the version of any tool.
_ALWAYS_SELECTED_BY = (".tool-versions", "~/.tool-versions", "mise.toml", ".mise.toml")


class MissingToolchainError(InputError):
    """A language is known, and its compiler or interpreter is not installed."""


class Toolchain(msgspec.Struct, frozen=True):
    language_id: str
    language: Language
    version: str
    tool: str
    readable: tuple[str, ...]
    # For the placeholders in the language's commands.
    values: dict[str, list[str]]
    # Changes with anything about the toolchain that can change a program's behaviour.
    key: str

    @property
    def warm(self) -> bool:
        """Whether a launcher can run in this interpreter."""
        return "warm" in self.values


def find_toolchain(language_id: str, language: Language, cache: Cache, where: object) -> Toolchain:
    command = next(filter(None, map(shutil.which, language.tools)), None)
    if command is None:
        advice = f" To get it: {language.install}" if language.install else ""
        cause = f"{language.name} needs {language.tools[0]}, which is not on PATH.{advice}"
        raise MissingToolchainError(where, cause)
    command = os.path.abspath(command)
    selectors = [_selection(name) for name in (*language.selected_by, *_ALWAYS_SELECTED_BY)]
    question = key_of("probe", language.probe, command, _state(command), selectors)
    remembered = cache.read(question)
    if remembered:
        report, key = msgspec.json.decode(remembered, type=tuple[str, str])
        toolchain = _from_report(language_id, language, command, report)
        if toolchain.key == key:
            return toolchain
    report = _probe(language, command, where)
    toolchain = _from_report(language_id, language, command, report)
    cache.write(question, [msgspec.json.encode((report, toolchain.key))])
    return toolchain


def _probe(language: Language, command: str, where: object) -> str:
    # The user's own PYTHONPATH and the like never reach a program, so they must not count here.
    ignored = ("PYTHON", "NODE_OPTIONS", "JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "LC_", "LANG")
    environment = {key: value for key, value in os.environ.items() if not key.startswith(ignored)}
    environment["PATH"] = f"{environment.get('PATH', '')}:{os.defpath}"
    try:
        probe = subprocess.run(
            ["/bin/sh", "-c", language.probe, command],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            # Keeps a random.py in the current folder from being imported.
            env=environment | {"PYTHONSAFEPATH": "1"},
            timeout=_PROBE_SECONDS,
            errors="replace",
        )
    except subprocess.TimeoutExpired:
        raise JudgeError(command, f"gave no version within {_PROBE_SECONDS} s") from None
    if probe.returncode:
        raise MissingToolchainError(where, f"{command} does not work: {probe.stderr.strip()}")
    return probe.stdout


def _from_report(language_id: str, language: Language, command: str, report: str) -> Toolchain:
    values: dict[str, list[str]] = {}
    for line in report.splitlines():
        name, _, value = line.partition("=")
        values.setdefault(name, []).extend([value] if value else [])
    tool = (values.get("tool") or [command])[0]
    probed = [tool, *(path for path in values.pop("read", []) if os.path.isabs(path))]
    values |= {
        "tool": [tool],
        "tool_dir": [os.path.dirname(tool)],
        "flags": shlex.split(language.flags),
    }
    return Toolchain(
        language_id,
        language,
        version=" ".join(values.get("version", [])),
        tool=tool,
        readable=(*probed, *map(os.path.expanduser, language.read)),
        values=values,
        key=key_of(language, report, [_state(path) for path in probed]),
    )


def _selection(name: str) -> str:
    """The value of a variable, or the text of a file, by which a shim chooses its version."""
    path = Path(os.path.expanduser(os.path.expandvars(name)))
    if name.startswith("$") and "/" not in name:
        return ascii(str(path))
    here = Path.cwd()
    for folder in [here] if path.is_absolute() else [here, *here.parents]:
        if os.path.isfile(file := folder / path) and os.access(file, os.R_OK):
            return ascii(file.read_bytes())
    return ""


def _state(path: str) -> object:
    """Enough about a toolchain's file or folder to notice an upgrade."""
    try:
        if not os.path.isdir(path):
            status = os.stat(path)
            return status.st_size, status.st_mtime_ns
        if path.endswith("-packages"):
            return sorted(name for name in os.listdir(path) if name.endswith("-info"))
    except OSError:
        return None
    return ()
