"""Reading the submitted sources into the store, one at a time."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from judge.formats.contest.names import shown
from judge.judging.submission import as_submitted
from judge.model.contest import Submission, Unplaced
from judge.model.errors import InputError
from judge.model.problem import Problem
from judge.model.program import Program
from judge.programs.cache import key_of
from judge.programs.languages import Languages
from judge.programs.sources import Sources, read_sources
from judge.workflows.grading.jobs import Failed, Prepared, Ticket
from judge.workflows.grading.store import Store


class Received(Struct, frozen=True):
    id: str
    submission: Submission
    # Failed where the file is missing or closed to us, which is not the contestant's doing.
    ticket: Ticket | Failed


def take_in(
    submissions: Sequence[Submission],
    problems: Mapping[str, Prepared],
    languages: Languages,
    preferred: str | None,
    store: Store,
) -> Iterator[Received | Unplaced]:
    """`preferred` is the language of every source that has one of its extensions."""
    chosen = preferred and languages.named(preferred, "language")
    for key, submission in zip(_ids(submissions), submissions, strict=True):
        if not os.access(submission.path, os.R_OK):
            cause = "cannot be read" if os.path.exists(submission.path) else "does not exist"
            yield Received(key, submission, Failed(f"{submission.file} {cause}"))
            continue
        prepared = problems[submission.problem]
        try:
            sources = _read(prepared.problem, submission.path, languages, chosen)
        except InputError as error:
            inside = os.path.relpath(error.where, submission.path)
            file = submission.file if inside == "." else f"{submission.file}/{shown(inside)}"
            # That advice is for `judge run`.
            reason = error.message.removesuffix(". Rename it, or pass --lang")
            yield Unplaced(file, reason, submission.contestant)
            continue
        store.add_source(source := key_of(sources), sources)
        needed = (sources.language_id, *prepared.languages)
        yield Received(key, submission, Ticket(source, submission.problem, needed))


def _read(problem: Problem, path: Path, languages: Languages, chosen: str | None) -> Sources:
    sources = read_sources(as_submitted(problem, Program(path)), languages)
    if chosen and os.path.splitext(sources.main)[1].lower() in languages.by_id[chosen].extensions:
        return read_sources(as_submitted(problem, Program(path, chosen)), languages)
    return sources


def _ids(submissions: Sequence[Submission]) -> Iterator[str]:
    """A file's name counts only where it must, so that A.cpp in place of A.py is one change."""
    slots = Counter((one.contestant, one.problem, one.time) for one in submissions)
    seen: Counter[object] = Counter()
    for one in submissions:
        slot = (one.contestant, one.problem, one.time)
        identity = (slot, one.file if slots[slot] > 1 else None)
        seen[identity] += 1
        yield key_of(identity, seen[identity])[:16]
