"""Tells which format a problem is stored in."""

import os
from pathlib import Path

from judge.formats.spec import FILE_NAME
from judge.model.errors import InputError
from judge.model.problem import Problem


def load(path: str | os.PathLike[str]) -> Problem:
    """Reads a problem without running any of its programs. Raises InputError."""
    folder = Path(path)
    try:
        if folder.is_file() and folder.name.lower() == FILE_NAME:
            folder = folder.parent
        if folder.is_file():
            raise InputError(folder, "a problem is a folder, and this is a file")
        for name in sorted(os.listdir(folder), reverse=True):
            if name.lower() in (FILE_NAME, "spec.yml"):
                from judge.formats.native import load_native

                return load_native(folder / name)
        from judge.formats.bare import load_bare

        return load_bare(folder)
    except OSError as error:
        raise InputError(error.filename or folder, error.strerror or str(error)) from None
