"""The flags of the default output validator."""

import math
from collections.abc import Sequence

from judge.model.comparison import Comparison
from judge.parsing.suggest import suggestion

_SWITCHES = ("case_sensitive", "space_change_sensitive")
_TOLERANCES = {
    "float_tolerance": ("absolute", "relative"),
    "float_absolute_tolerance": ("absolute",),
    "float_relative_tolerance": ("relative",),
}


def comparison_of(flags: Sequence[str], *, repeats: bool = True) -> Comparison:
    """Raises ValueError. With `repeats` a tolerance may be set again, and the last one counts."""
    tolerances: dict[str, float] = {}
    words = iter(flags)
    for flag in words:
        if flag in _TOLERANCES:
            if not repeats and not tolerances.keys().isdisjoint(_TOLERANCES[flag]):
                raise ValueError(f"{flag} sets a tolerance that is already set")
            tolerances |= dict.fromkeys(_TOLERANCES[flag], _tolerance(flag, next(words, "")))
        elif flag not in _SWITCHES:
            hint = suggestion(flag, (*_SWITCHES, *_TOLERANCES))
            raise ValueError(f"the default output validator has no flag {flag!r}{hint}")
    return Comparison(
        ignore_case="case_sensitive" not in flags,
        space_sensitive="space_change_sensitive" in flags,
        absolute=tolerances.get("absolute"),
        relative=tolerances.get("relative"),
    )


def _tolerance(flag: str, text: str) -> float:
    try:
        if 0 <= (value := float(text)) < math.inf:
            return value
    except ValueError:
        pass
    raise ValueError(f"{flag} needs a number that is not negative, found {text!r}")
