"""What applications publish and who calls it, with the words that the gate, `diff` and the page share for that."""

from collections.abc import Iterable
from typing import NamedTuple

from meshhub.common.text import counted, format_duration
from meshhub.contracts.interface_usage import ReceivedCalls
from meshhub.contracts.versions import interfaces_by_kind
from meshhub.dataset import Dataset
from meshhub.model.interfaces import Caller, Interface, InterfaceUsage
from meshhub.report.text.wording import moment_words

_DAY_MS = 86_400_000


class Published(NamedTuple):
    """The highest version of a tool list or an agent card. `usage` is by the name of each tool or skill."""

    interface: Interface
    usage: dict[str, InterfaceUsage]


def published_of(dataset: Dataset) -> list[Published]:
    """What each application publishes, in the order of the applications' names."""
    highest = [versions[0] for versions in interfaces_by_kind(dataset.interfaces).values()]
    if not highest:
        return []
    calls = received_calls(dataset)
    return [Published(each, {name: calls.usage(each, name) for name in each.offers}) for each in highest]


def received_calls(dataset: Dataset) -> ReceivedCalls:
    """A tool that one tenant never calls, or that no sampled request does, is not known to be unused."""
    settings = dataset.settings
    return ReceivedCalls(dataset.engine, is_complete=not (dataset.sampled or settings.tenants or settings.conditions))


def usage_of(finding: object) -> InterfaceUsage:
    """From a finding, which has the same fields among its own."""
    return InterfaceUsage(**{name: getattr(finding, name) for name in InterfaceUsage.__struct_fields__})


def callers_words(callers: Iterable[Caller]) -> str:
    """Names the callers, as in `support (5,600 calls, last seen 14 Dec 22:48)`."""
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
    """Says how long a tool had no calls, as in `it was unused for 6.9 days`."""
    days = milliseconds / _DAY_MS
    return f"it was unused for {f'{days:.1f} days' if days >= 2 else format_duration(milliseconds)}"
