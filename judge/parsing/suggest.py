from collections.abc import Iterable

_MOST_LISTED = 16


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of an error message about `word`: the nearest known word, or else the choices."""
    from difflib import get_close_matches

    choices = list(known)
    if nearest := get_close_matches(word.lower(), choices, n=1):
        return f"; did you mean {nearest[0]!r}?"
    if not choices:
        return ""
    more = ", ..." if len(choices) > _MOST_LISTED else ""
    return f"; choose from {', '.join(choices[:_MOST_LISTED])}{more}"
