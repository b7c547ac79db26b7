"""The cache: entries named by a hash of everything that went into them.

An entry is made under another name and then renamed, so kill -9 leaves it whole or absent, and
two judges that make the same one do each other no harm. Each judge holds a shared lock, and
entries are removed only under the exclusive one.
"""

import fcntl
import hashlib
import itertools
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

MOST_BYTES = 4 << 30
_ENTRIES, _SCRATCH, _GROWTH = "entries", "scratch", "growth"
_BLOCK = 4096


def key_of(*parts: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(parts, order="sorted")).hexdigest()[:40]


def digest_of(chunks: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for chunk in chunks:
        digest.update(chunk)
    return digest.hexdigest()


def default_folder() -> Path:
    if chosen := os.environ.get("JUDGE_CACHE_DIR"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "judge")


class Cache:
    def __init__(self, folder: Path | None = None, most_bytes: int = MOST_BYTES) -> None:
        # All that we ever delete is under a name of our own, whatever folder the user chose.
        self.folder = (folder or default_folder()).resolve() / "judge-cache-1"
        self._most_bytes = most_bytes
        self._entries = f"{self.folder}/{_ENTRIES}"
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._lock = os.open(self.folder / "lock", os.O_RDWR | os.O_CREAT, 0o600)
        fcntl.flock(self._lock, fcntl.LOCK_SH)
        os.makedirs(self._entries, exist_ok=True)
        self._scratch = f"{self.folder}/{_SCRATCH}/{os.urandom(8).hex()}"
        self._names = itertools.count()
        self._grown = 0

    def path(self, key: str) -> str:
        return f"{self._entries}/{key}"

    def has(self, key: str) -> bool:
        """Also marks the entry as recently used."""
        try:
            os.utime(self.path(key))
        except FileNotFoundError:
            return False
        return True

    def read(self, key: str) -> bytes | None:
        """A small entry. An empty one is what a power cut leaves, and counts as absent."""
        if not self.has(key):
            return None
        with open(self.path(key), "rb", buffering=0) as file:
            return file.read() or None

    def write(self, key: str, chunks: Iterable[bytes]) -> None:
        draft = self._scratch_name()
        with open(draft, "wb") as file:
            file.writelines(chunks)
            self._grown += file.tell() + _BLOCK
        os.rename(draft, self.path(key))

    def remember(self, key: str, compute: Callable[[], bytes]) -> bytes:
        """A small entry, computed if it is absent."""
        value = self.read(key)
        if value is None:
            self.write(key, [value := compute()])
        return value

    def new_folder(self) -> str:
        """An empty folder that lasts until `close`, unless `keep` makes an entry of it."""
        folder = self._scratch_name()
        os.mkdir(folder)
        return folder

    def keep(self, key: str, folder: str) -> None:
        self._grown += _size(folder)
        try:
            os.rename(folder, self.path(key))
        except OSError:
            # Fine if another judge finished the same entry first.
            if not self.has(key):
                raise

    def _scratch_name(self) -> str:
        os.makedirs(self._scratch, exist_ok=True)
        return f"{self._scratch}/{next(self._names)}"

    def size(self) -> int:
        return _size(str(self.folder))

    def empty(self) -> int:
        """Waits for other judges to finish, and removes every entry. Gives the bytes freed."""
        fcntl.flock(self._lock, fcntl.LOCK_EX)
        before = self.size()
        self._trim(0)
        return max(before - self.size(), 0)

    def close(self) -> None:
        # Housekeeping never hides a result or another error, even on a full disk.
        with suppress(OSError):
            remove(self._scratch)
            growth = self.folder / _GROWTH
            with growth.open("a") as file:
                file.write(f"{self._grown}\n" if self._grown else "")
            leftovers = any(self.folder.glob(f"{_SCRATCH}/*"))
            # Measuring the cache is slow, so it waits until a tenth of the cap has been added.
            overdue = sum(map(float, growth.read_bytes().split())) > self._most_bytes / 10
            if leftovers or overdue:
                fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                self._trim(self._most_bytes * 9 // 10)
        os.close(self._lock)

    def _trim(self, most_bytes: int) -> None:
        """Keeps the most recently used entries that fit."""
        remove(f"{self.folder}/{_SCRATCH}")
        kept = 0
        with os.scandir(self._entries) as listing:
            entries = sorted(listing, key=lambda entry: -entry.stat().st_mtime)
        for entry in entries:
            kept += _size(entry.path)
            if kept > most_bytes:
                # Out of sight first, so that no judge ever finds half of an entry.
                os.rename(entry.path, self._scratch_name())
        remove(f"{self.folder}/{_SCRATCH}")
        (self.folder / _GROWTH).write_bytes(b"")


def remove(folder: str) -> None:
    """Removes a tree, even one that a confined program made without permissions."""
    shutil.rmtree(folder, ignore_errors=True)
    if os.path.exists(folder):
        for path in paths_under(folder):
            os.chmod(path, 0o700)
        shutil.rmtree(folder, ignore_errors=True)


def paths_under(folder: str) -> Iterator[str]:
    """Files and folders, each folder before it is opened. Links are left out."""
    for parent, folders, files in os.walk(folder):
        for name in folders + files:
            if not os.path.islink(path := f"{parent}/{name}"):
                yield path


def _size(path: str) -> int:
    size = 0
    for part in (path, *paths_under(path)):
        with suppress(FileNotFoundError):
            size += max(os.lstat(part).st_blocks * 512, _BLOCK)
    return size
