"""The names of problems, contestants and files, as people spell them."""

import fnmatch
import os
import re
import unicodedata
from collections.abc import Mapping

from judge.model.names import as_text
from judge.model.problem import Problem

_CLUTTER = re.compile(
    "|".join(
        map(
            fnmatch.translate,
            (
                *("__MACOSX", ".DS_Store", "._*", "Thumbs.db", "desktop.ini", "__pycache__"),
                *(".git", ".gitignore", ".gitattributes", ".gitkeep", ".idea", ".vscode"),
                *(".ipynb_checkpoints", ".*.swp", "*.*~", ".~lock.*"),
            ),
        )
    ),
    re.IGNORECASE,
)


def is_clutter(name: str) -> bool:
    return bool(_CLUTTER.match(name))


def shown(name: str | os.PathLike[str]) -> str:
    """macOS takes accents apart from their letters, and this puts them together again."""
    return unicodedata.normalize("NFC", as_text(name))


def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


class Labels:
    """Finds a problem by its label, or else by its name or its folder's, in any letter case."""

    def __init__(self, problems: Mapping[str, Problem]) -> None:
        self._labels = list(problems)
        spellings: dict[str, set[str]] = {}
        for label, problem in problems.items():
            for name in (problem.name, shown(problem.folder.resolve().name)):
                spellings.setdefault(folded(name), set()).add(label)
        self._known = {name: min(found) for name, found in spellings.items() if len(found) == 1}
        self._known |= {folded(label): label for label in problems}

    def find(self, name: str) -> str | None:
        return self._known.get(folded(name))

    def unknown(self, name: str) -> str:
        return f"no problem is named {name!r}; the contest has {', '.join(self._labels)}"
