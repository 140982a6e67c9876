"""Small parts of messages."""

import difflib
from collections.abc import Iterable


def counted(count: int, noun: str) -> str:
    """Such as `1 class` and `2 classes`."""
    return f"{count} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"


def likely(mistyped: str, choices: Iterable[str]) -> str:
    """A question that offers the nearest choice, or nothing if none is near."""
    folded = {choice.casefold(): choice for choice in choices}
    near = difflib.get_close_matches(mistyped.casefold(), folded, 1, 0.7)
    return f"did you mean {folded[near[0]]!r}?" if near else ""
