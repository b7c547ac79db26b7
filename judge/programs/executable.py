"""A built program, and the command that runs it."""

import os
import re
from pathlib import Path

from judge.model.limits import MB, Limits
from judge.model.names import as_text
from judge.parsing.units import parse_bytes
from judge.programs.languages import Values, expand, fill
from judge.programs.sources import Sources
from judge.programs.toolchains import Toolchain
from judge.programs.visibility import Visibility
from judge.sandbox.command import Command, Warm

# The most that a JVM accepts.
_LARGEST_STACK_MB = 1024


class Executable:
    def __init__(
        self,
        toolchain: Toolchain,
        sources: Sources,
        folder: str,
        precompiled: list[str],
        visibility: Visibility,
        *,
        shown_as: str,
        granted: tuple[Path, ...] = (),
    ) -> None:
        """`granted` are the further folders that it may read; it starts in the first."""
        self.toolchain = toolchain
        self.folder = folder
        self.name = shown_as
        self._visibility = visibility
        self._granted = tuple(map(os.path.abspath, granted))
        self._precompiled = precompiled
        self._main = sources.main
        self._neutral_name = sources.neutral_name
        self._source_folder = str(sources.base or folder)
        self.script = os.path.normpath(f"{self._source_folder}/{sources.main}")
        self.bytecode = f"{folder}/main.marshal"
        grace = toolchain.language.memory_grace
        # Resident bytes past the limit that are the runtime's doing and not the program's.
        self.memory_grace = parse_bytes(grace) if grace else 0
        self._commands: dict[tuple[int, tuple[str, ...]], Command] = {}
        self._warm = None
        if toolchain.warm:
            imports = Path(folder, "imports.txt").read_text(errors="replace").split()
            siblings = {Path(name).stem for name in sources.files} - {Path(sources.main).stem}
            self._warm = Warm(
                toolchain.version, self.bytecode, tuple(imports), tuple(sorted(siblings))
            )

    def command(self, limits: Limits) -> Command:
        key = (limits.memory, self._visibility.readable(self.toolchain.readable))
        if key not in self._commands:
            self._commands[key] = self._make_command(*key)
        return self._commands[key]

    def _make_command(self, memory: int, system: tuple[str, ...]) -> Command:
        language = self.toolchain.language
        runtime = parse_bytes(language.runtime_memory) if language.runtime_memory else 0
        memory_mb = max(memory // MB, 16)
        stack_mb = min(2 * memory_mb, _LARGEST_STACK_MB)
        sizes = {
            "memory_mb": memory_mb,
            "heap_mb": max(memory_mb - runtime // MB, memory_mb // 2),
            "young_mb": max(memory_mb // 16, 2),
            "stack_mb": stack_mb,
            "stack_kb": stack_mb * 1024,
        }
        values: Values = {
            **self.toolchain.values,
            **{name: [str(size)] for name, size in sizes.items()},
            "dir": [self.folder],
            "source_dir": [self._source_folder],
            "main": [self._main],
            "precompiled": self._precompiled,
        }
        argv = tuple(expand(language.run, values))
        takes_over = argv == (self.toolchain.tool, f"{self._source_folder}/{self._main}")
        return Command(
            argv,
            cwd=(*self._granted, self.folder)[0],
            readable=(*system, self.folder, *self._precompiled, *self._granted),
            profile=language.sandbox,
            environment=fill_environment(language.environment, values),
            warm=self._warm if takes_over else None,
        )

    def ran_out_of_memory(self, stderr: str) -> bool:
        pattern = self.toolchain.language.out_of_memory
        return bool(pattern and re.search(pattern, stderr))

    def in_users_terms(self, text: str) -> str:
        """A traceback, with the user's file names in place of ours."""
        return with_real_name(text.replace(f"{self.folder}/", ""), self._neutral_name, self.name)


def with_real_name(text: str, neutral_name: str | None, path: str) -> str:
    if neutral_name is None:
        return text
    pattern = rf"(?<![\w/.-])(\./)?{re.escape(neutral_name)}\b"
    return re.sub(pattern, lambda _: as_text(os.path.basename(path)), text)


def fill_environment(variables: dict[str, str], values: Values) -> tuple[tuple[str, str], ...]:
    return tuple((name, text) for name, value in variables.items() for text in fill(value, values))
