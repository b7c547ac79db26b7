from pathlib import Path

from msgspec import Struct


class Program(Struct, frozen=True):
    """One source file, or one folder of sources."""

    path: Path
    # Told from the extensions when None.
    language: str | None = None
    # In a folder, the file that starts the program.
    entry: str | None = None
    # Set on a problem's own programs: the folder that they may read and import from.
    home: Path | None = None
    # Further folders of headers or modules.
    include: tuple[Path, ...] = ()
