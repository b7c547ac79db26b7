"""A problem packed for a worker that shares no files with us."""

import io
import os
import pickle
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple

from judge.judging.cases import Case
from judge.judging.data import Data
from judge.model.problem import Problem
from judge.model.program import Program
from judge.programs.languages import Languages
from judge.programs.sources import read_sources
from judge.workflows.grading.jobs import Prepared

_PIECE_BYTES = 4 << 20

# Parts of files, by digest. The parts of one file come in order.
Piece = list[tuple[str, bytes]]


class Parcel(Struct, frozen=True):
    """Everything but the data itself, which travels by its digest."""

    problem: bytes
    languages: tuple[str, ...]
    # By test name: the digests of the input and of the answer.
    cases: dict[str, tuple[str, str]]
    # What the problem's own programs need, by their absolute paths on our machine.
    files: dict[str, str]
    folders: list[str]


def pack(prepared: Prepared, languages: Languages) -> tuple[Parcel, dict[str, Data]]:
    """The parcel, and its data by digest."""
    problem = prepared.problem
    files: dict[Path, Data] = {}
    folders: list[Path] = []
    for program in _programs_in((problem.checker, problem.interactor)):
        sources = read_sources(program, languages)
        folders += filter(None, (program.home, *program.include))
        if sources.neutral_name:
            files[program.path] = Data(program.path)
        else:
            base = sources.base or program.path
            files |= {base / name: Data(text) for name, text in sources.files.items()}
            files |= {path: Data(path) for path in sources.data}
    cases = prepared.cases
    data = [*files.values(), *(one for case in cases.values() for one in (case.input, case.answer))]
    parcel = Parcel(
        _pickled(problem),
        prepared.languages,
        {name: (case.input.digest, case.answer.digest) for name, case in cases.items()},
        {os.path.abspath(path): one.digest for path, one in files.items()},
        list(map(os.path.abspath, folders)),
    )
    return parcel, {one.digest: one for one in data}


def pieces(data: dict[str, Data]) -> Iterator[Piece]:
    piece: Piece = []
    size = 0
    for digest, one in data.items():
        piece.append((digest, b""))
        for chunk in one.chunks():
            piece.append((digest, chunk))
            size += len(chunk)
            if size >= _PIECE_BYTES:
                yield piece
                piece, size = [], 0
    if piece:
        yield piece


def unpack(parcel: Parcel, root: str, data_of: Callable[[str], Data]) -> Prepared:
    """Lays the problem's programs out under `root`, as they lie under / on the sender."""
    for folder in (*parcel.folders, *map(os.path.dirname, parcel.files)):
        os.makedirs(root + folder, exist_ok=True)
    for path, digest in parcel.files.items():
        with open(root + path, "wb") as file:
            file.writelines(data_of(digest).chunks())

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, path: Any) -> Path:
            return Path(root + path)

    problem: Problem = Unpickler(io.BytesIO(parcel.problem)).load()
    cases = {
        test.name: Case(test, *map(data_of, parcel.cases[test.name])) for test in problem.tests
    }
    return Prepared(problem, cases, parcel.languages)


def _pickled(problem: Problem) -> bytes:
    """With every path in it set apart, whichever field holds it."""

    class Pickler(pickle.Pickler):
        def persistent_id(self, value: Any) -> str | None:
            return os.path.abspath(value) if isinstance(value, Path) else None

    packed = io.BytesIO()
    Pickler(packed).dump(problem)
    return packed.getvalue()


def _programs_in(value: object) -> Iterator[Program]:
    if isinstance(value, Program):
        yield value
    elif isinstance(value, Struct | tuple):
        for part in astuple(value) if isinstance(value, Struct) else value:
            yield from _programs_in(part)
