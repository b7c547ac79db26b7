"""Submissions in a folder or a zip, placed by their names."""

import os
from collections.abc import Iterable
from pathlib import Path

from judge.formats.contest.names import Labels, is_clutter, shown
from judge.formats.stored import natural_key
from judge.model.contest import Pile, Submission, Unplaced
from judge.model.errors import InputError
from judge.model.limits import MB

MOST_ARCHIVE_BYTES = 1024 * MB


class Tree:
    """A folder of submissions, or a zip of one. Paths in `skipped` are not submissions."""

    def __init__(self, path: Path, skipped: Iterable[Path]) -> None:
        self._pile = Pile()
        self._skipped = set(map(os.path.realpath, skipped))
        self._zipped = path.is_file()
        if self._zipped:
            from judge.formats.archive import unpacked

            archive = unpacked(path, MOST_ARCHIVE_BYTES)
            self._pile.unplaced += (Unplaced(one.name, one.reason) for one in archive.refused)
            path = archive.folder
        self.root = path.resolve()
        try:
            self._top = self._entries(self.root)
        except OSError as error:
            raise InputError(path, error.strerror or str(error)) from None

    def for_one_problem(self, label: str) -> Pile:
        """`contestant.ext` or `contestant/...`."""
        while self._zipped and (inside := self._inside_lone_folder()):
            self._top = inside
        for path in self._top:
            self._place(path, _name(path), label, own=path)
        return self._pile

    def for_contest(self, labels: Labels) -> Pile:
        """`contestant/problem.ext` or `contestant/problem/...`."""
        while any(map(Path.is_dir, inside := self._inside_lone_folder())):
            if self._is_one_contestants(inside, labels):
                break
            self._top = inside
        for folder in self._top:
            if folder.is_symlink():
                self._refuse(folder, "a contestant's folder cannot be a link")
            elif not folder.is_dir():
                self._refuse(folder, "it is not in a contestant's folder")
            else:
                self._place_all_in(folder, labels)
        return self._pile

    def _is_one_contestants(self, entries: list[Path], labels: Labels) -> bool:
        """Whether these are problems. A contestant, too, may be named like one."""
        unnamed = [path for path in entries if not labels.find(_name(path))]
        return len(unnamed) < len(entries) and not any(
            labels.find(_name(path))
            for folder in filter(Path.is_dir, unnamed)
            for path in self._entries(folder)
        )

    def _place_all_in(self, folder: Path, labels: Labels) -> None:
        contestant = shown(folder.name)
        for path in self._listed(folder, contestant):
            if label := labels.find(_name(path)):
                self._place(path, contestant, label, own=folder)
            else:
                self._refuse(path, labels.unknown(_name(path)), contestant)

    def _place(self, path: Path, contestant: str, label: str, own: Path) -> None:
        """`own` is what belongs to the contestant. A link may not lead to another's work."""
        if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(own):
            self._refuse(path, "it is a link that leads outside", contestant)
        elif not path.is_dir():
            self._pile.submissions.append(Submission(contestant, label, path, self._shown(path)))
        elif len(inside := self._listed(path, contestant)) == 1 and not inside[0].is_dir():
            # Judged as the one file that it holds, under a neutral name.
            self._place(inside[0], contestant, label, own)
        elif inside:
            self._pile.submissions.append(Submission(contestant, label, path, self._shown(path)))

    def _inside_lone_folder(self) -> list[Path]:
        """What a folder holds that stands alone, as when a whole folder was zipped."""
        if len(self._top) != 1 or self._top[0].is_symlink() or not self._top[0].is_dir():
            return []
        return self._entries(self._top[0])

    def _listed(self, folder: Path, contestant: str) -> list[Path]:
        try:
            entries = self._entries(folder)
        except OSError as error:
            self._refuse(folder, error.strerror or str(error), contestant)
            return []
        if not entries:
            self._refuse(folder, "the folder is empty", contestant)
        return entries

    def _entries(self, folder: Path) -> list[Path]:
        names = sorted(os.listdir(folder), key=lambda name: (natural_key(name), name))
        paths = (folder / name for name in names if not is_clutter(name))
        return [path for path in paths if str(path) not in self._skipped]

    def _refuse(self, path: Path, reason: str, contestant: str | None = None) -> None:
        self._pile.unplaced.append(Unplaced(self._shown(path), reason, contestant))

    def _shown(self, path: Path) -> str:
        return shown(path.relative_to(self.root))


def _name(path: Path) -> str:
    return shown(path.name if path.is_dir() else path.stem)
