"""The patterns of submissions.yaml: `*` within a name, and `{a,b}`."""

import re
from fnmatch import fnmatchcase

MOST_SPELLINGS = 1000
_INNERMOST_BRACES = re.compile(r"\{([^{}]*)\}")


class Glob:
    """Matches a path if it matches the path itself or a folder above it. Raises ValueError."""

    def __init__(self, pattern: str) -> None:
        if "**" in pattern or "[" in pattern:
            raise ValueError("not supported: `**` and `[...]` in a pattern")
        self._spellings: set[tuple[str, ...]] = set()
        pending, count = [pattern.replace("?", "[?]")], 1
        while pending:
            text = pending.pop()
            if braces := _INNERMOST_BRACES.search(text):
                start, end, choices = text[: braces.start()], text[braces.end() :], braces[1]
                pending += (start + choice.strip() + end for choice in choices.split(","))
                if (count := count + choices.count(",") + 1) > MOST_SPELLINGS:
                    raise ValueError(f"the braces give more than {MOST_SPELLINGS} patterns")
            else:
                self._spellings.add(tuple(text.strip("/").split("/")))

    def matches(self, path: str) -> bool:
        names = path.split("/")
        return any(
            len(parts) <= len(names) and all(map(fnmatchcase, names, parts))
            for parts in self._spellings
        )
