"""compile_python.py MAIN SOURCE...: checks the syntax, and leaves what a warm run needs."""

from __future__ import annotations

import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

_SYNTAX_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError)


def compiled(name: str) -> CodeType:
    with open(name, "rb") as file:
        return compile(file.read(), name, "exec", dont_inherit=True)


def possible_imports() -> set[str]:
    """The words on every line that imports. A word too many costs only a little time."""
    words: set[str] = set()
    for folder, _, names in os.walk("."):
        for name in names:
            if name.lower().endswith((".py", ".py3")):
                with open(f"{folder}/{name}", "rb") as file:
                    for line in file:
                        if b"import" in line and len(line) < 500:
                            text = line.partition(b"#")[0].decode("latin-1")
                            words.update(text.replace(",", " ").replace(";", " ").split())
    return words


def main(entry: str, *sources: str) -> None:
    for name in sources:
        try:
            code = compiled(name)
        except _SYNTAX_ERRORS as error:
            sys.excepthook(type(error), error.with_traceback(None), None)
            sys.exit(1)
        if name == entry:
            with open("main.marshal", "wb") as file:
                marshal.dump(code, file)
        else:
            cache_module(name, code)
    with open("imports.txt", "w", encoding="utf-8") as listing:
        listing.write(" ".join(sorted(possible_imports())[:200]))


def cache_module(name: str, code: CodeType) -> None:
    """Writes a pyc that is never checked against its source, since a build never changes."""
    machinery = sys.modules["_frozen_importlib_external"]
    path = machinery.cache_from_source(name)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "wb") as file:
        file.write(machinery.MAGIC_NUMBER + b"\x01\0\0\0" + bytes(8) + marshal.dumps(code))


if __name__ == "__main__":
    main(*sys.argv[1:])
