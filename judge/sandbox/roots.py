"""Which parts of the system a confined program may read."""

import os
from collections.abc import Iterable, Iterator

# Enough to load and start a program. Never all of /usr: containers keep their data in /usr/src.
SYSTEM = (
    *("/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/libexec"),
    *("/usr/local/lib", "/usr/local/lib64", "/usr/share/zoneinfo", "/usr/share/locale"),
    *("/etc/ld.so.cache", "/etc/localtime", "/dev/random", "/dev/urandom"),
)


def without(roots: Iterable[str], hidden: Iterable[str]) -> tuple[str, ...]:
    """`roots`, with any that holds a hidden path replaced by its other contents.

    Landlock can only grant, so a hole is made by granting everything around it. Hidden paths
    must be real paths.
    """
    holes = tuple(hidden)
    real_roots = dict.fromkeys(map(os.path.realpath, roots))
    return tuple(part for root in real_roots for part in _around(root, holes))


def _around(root: str, holes: tuple[str, ...]) -> Iterator[str]:
    if root in holes:
        return
    prefix = root.rstrip("/") + "/"
    inside = tuple(hole for hole in holes if hole.startswith(prefix))
    if not inside:
        yield root
        return
    with os.scandir(root) as entries:
        # A rule follows links, and one of them may lead into the hole.
        paths = [entry.path for entry in entries if not entry.is_symlink()]
    for path in paths:
        yield from _around(path, inside)
