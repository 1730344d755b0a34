"""Suggestions for a name that matches nothing."""

import difflib
from collections.abc import Collection

_LONGEST_COMPARED = 200  # the comparison is quadratic


def did_you_mean(name: str, known: Collection[str], most: int = 1) -> str:
    """Words to end a message with, which offer the `most` nearest names. Empty if none is near."""
    close = difflib.get_close_matches(name[:_LONGEST_COMPARED], known, n=most)
    return f" (did you mean {' or '.join(close)}?)" if close else ""
