"""Suggestions for a name that matches nothing."""

import difflib
from collections.abc import Collection

_LONGEST_COMPARED = 200  # Longer names are cut, since the comparison takes quadratic time.
_MOST_OFFERED = 3


def did_you_mean(name: str, known: Collection[str], most: int = 1) -> str:
    """An ending for a message, such as " (did you mean billing?)". It is empty if no known name is similar."""
    close = difflib.get_close_matches(name[:_LONGEST_COMPARED], known, n=most)
    return f" (did you mean {' or '.join(close)}?)" if close else ""


def no_such_name(option: str, name: str, known: Collection[str]) -> str | None:
    """The message for an option whose value matches nothing, or None if the value is among `known`."""
    if name in known:
        return None
    some = sorted(known)[:_MOST_OFFERED]
    others = f"; there {'is' if len(known) == 1 else 'are'} {', '.join(some)}{', …' * (len(known) > len(some))}"
    advice = did_you_mean(name, known, _MOST_OFFERED) or others * bool(known)
    return f'{option} "{name}" matches nothing{advice}'
