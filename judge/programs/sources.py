"""A program's files, read and tidied: exactly what goes into a build."""

import os
import stat
from codecs import BOM_UTF8
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from judge.model.errors import InputError
from judge.model.program import Program
from judge.programs.dependencies import find_dependencies, words_in
from judge.programs.languages import Language, Languages

MOST_BYTES = 8 << 20
MOST_FILES = 1000
NEUTRAL_STEM = "main"
_CLUTTER = ("__pycache__", "__MACOSX", "node_modules")


class Sources(Struct, frozen=True):
    language_id: str
    # By relative path: the program's own files, and the helpers and headers that it names.
    files: dict[str, bytes]
    # The files that the compiler is given, and the one that starts the program.
    compiled: tuple[str, ...]
    main: str
    # Relative folders that are searched for headers.
    include: tuple[str, ...] = ()
    # Where a problem's own program lies; `files` are relative to it.
    base: Path | None = None
    # What such a program may read while it runs.
    data: tuple[Path, ...] = ()
    # Set where the one file was renamed.
    neutral_name: str | None = None


def single_source(language_id: str, language: Language, text: bytes, suffix: str = "") -> Sources:
    """One file under a neutral name, so that `random.py` shadows nothing."""
    name = NEUTRAL_STEM + (suffix if suffix in language.extensions else language.extensions[0])
    return Sources(language_id, {name: _tidy(text)}, (name,), name, neutral_name=name)


def read_sources(program: Program, languages: Languages) -> Sources:
    try:
        return _read_sources(program, languages)
    except OSError as error:
        raise InputError(error.filename or program.path, error.strerror or str(error)) from None


def _read_sources(program: Program, languages: Languages) -> Sources:
    path = program.path
    is_folder = stat.S_ISDIR(path.stat().st_mode)
    own = list(_files_in(path)) if is_folder else [path]
    if program.language:
        language_id = languages.named(program.language, path)
    else:
        language_id = languages.of_files((file.name for file in own), path)
    language = languages.by_id[language_id]
    if not is_folder and program.home is None and not program.include:
        return single_source(language_id, language, _read(path, MOST_BYTES), path.suffix.lower())

    suffixes = (*language.extensions, *language.headers)
    texts: dict[Path, bytes] = {}
    room = MOST_BYTES
    for file in own:
        text = _read(file, room)
        room -= len(text)
        texts[file] = _tidy(text) if not is_folder or file.suffix.lower() in suffixes else text
    compiled = [file for file in own if not is_folder or file.suffix.lower() in language.extensions]
    if not compiled:
        raise InputError(path, f"the folder holds no {language.name} source")
    main = _main_file(program, language, {file: texts[file] for file in compiled})

    folder = path if is_folder else path.parent
    searched = [folder, *([program.home] if program.home else []), *program.include]
    data: list[Path] = []
    if program.home or program.include:
        helpers, data = find_dependencies(
            texts, searched, suffixes, languages, lambda file: _tidy(_read(file, MOST_BYTES))
        )
        texts |= helpers
    base = Path(os.path.commonpath(map(os.path.abspath, searched)))

    def relative(file: Path) -> str:
        name = os.path.relpath(file, base)
        if name != name.encode(errors="replace").decode():
            raise InputError(file, "the name is not UTF-8")
        # Or a compiler would take it for an option.
        return f"./{name}" if name.startswith(("-", "@")) else name

    return Sources(
        language_id,
        {relative(file): text for file, text in texts.items()},
        tuple(map(relative, compiled)),
        relative(main),
        tuple(dict.fromkeys(map(relative, searched))),
        base if program.home else None,
        tuple(data),
    )


def _main_file(program: Program, language: Language, texts: dict[Path, bytes]) -> Path:
    if len(texts) == 1:
        return next(iter(texts))
    by_name = {os.path.relpath(file, program.path).lower(): file for file in texts}
    for name in [program.entry] if program.entry else language.entry:
        if name.lower() in by_name:
            return by_name[name.lower()]
    if program.entry:
        raise InputError(program.path, f"the entry point {program.entry} is not in the folder")
    if not language.entry:
        return next((file for file in texts if file.stem.lower() == NEUTRAL_STEM), min(texts))
    words = {file: words_in(text) for file, text in texts.items()}
    unnamed = [
        file
        for file in texts
        if not any(file.stem in words[other] for other in texts if other != file)
    ]
    if len(unnamed) == 1:
        return unnamed[0]
    wanted = " or ".join(language.entry)
    raise InputError(program.path, f"cannot tell which file starts the program; name it {wanted}")


def _files_in(folder: Path) -> Iterator[Path]:
    real_folder = folder.resolve()
    count = 0
    for parent, folders, files in os.walk(folder):
        count += len(folders) + len(files)
        if count > MOST_FILES:
            raise InputError(folder, f"a program may have at most {MOST_FILES} files")
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _CLUTTER)
        for name in sorted(files):
            file = Path(parent, name)
            if name[0] == ".":
                continue
            if file.is_symlink() and not file.resolve().is_relative_to(real_folder):
                raise InputError(file, "this link leads outside the program's folder")
            yield file


def _read(file: Path, room: int) -> bytes:
    if not stat.S_ISREG(file.stat().st_mode):
        raise InputError(file, "not a regular file")
    with file.open("rb") as opened:
        text = opened.read(min(room, os.fstat(opened.fileno()).st_size) + 1)
    if len(text) > room:
        raise InputError(file, f"a program's sources may take at most {MOST_BYTES >> 20} MB")
    return text


def _tidy(text: bytes) -> bytes:
    text = text.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n")
    return text if text.endswith(b"\n") else text + b"\n"
