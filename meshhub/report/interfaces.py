"""The words for who calls a published tool, which the gate, `diff` and the page share."""

from collections.abc import Iterable

from meshhub.common.text import counted, format_duration
from meshhub.model.interfaces import Caller, InterfaceUsage
from meshhub.report.text.wording import moment_words

_DAY_MS = 86_400_000


def callers_words(callers: Iterable[Caller]) -> str:
    """Such as `support (5,600 calls, last seen 14 Dec 22:48)`."""
    return ", ".join(
        f"{each.application} ({counted(each.calls, 'call', grouped=True)}, last seen {moment_words(each.last_seen_at)})"
        for each in callers
    )


def interface_usage_words(usage: InterfaceUsage) -> str:
    parts = [callers_words(usage.callers)]
    if usage.untraced_calls:
        parts.append(f"{counted(usage.untraced_calls, 'call', grouped=True)} from callers that are not traced")
    if usage.possible_callers:
        parts.append(f"perhaps {callers_words(usage.possible_callers)}, whose calls name no tool")
    if any(parts):
        return "; ".join(filter(None, parts))
    return "none" if usage.unused_for_ms is not None else "none seen, but the inputs may not show every call"


def unused_words(milliseconds: int) -> str:
    """Such as `it was unused for 6.9 days`."""
    days = milliseconds / _DAY_MS
    return f"it was unused for {f'{days:.1f} days' if days >= 2 else format_duration(milliseconds)}"
