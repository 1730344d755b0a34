"""Explanations as lines of plain words, the same in the terminal and on the page.

Text that is `is_public`, such as a page or Markdown, does not show a value that identifies a person or a session.
"""

import re
from collections.abc import Sequence

from meshhub.common.text import counted, format_duration, format_percent, format_usd
from meshhub.model.causes import Cause
from meshhub.model.explanations import (
    DURATION,
    FAILURE_RATE,
    SCORE_PREFIX,
    SPEND,
    Explanation,
    Level,
    Part,
    Slice,
    Source,
    VersionComparison,
)
from meshhub.report.text.wording import listed, moment_words

HASH_SHOWN = 8  # characters
_FIGURE_NAMES = {FAILURE_RATE: "failure rate", DURATION: "mean duration", SPEND: "mean spend"}
_NEARLY_ALL = 0.85  # of a change, for it to be "only" in some slices
_LEAST_SECOND_PART = 0.3  # of the first part, for a second to be told too
_LEAST_WORTH_TELLING = 0.01  # of the value before
_BARE_CODE = re.compile(r"(?!.*(?:error|exception))(?:-?\d+|[a-z]+)", re.IGNORECASE)
_PLACES_OF_TIME = {
    "own": ("its own work", "its step {}"),
    "model": ("model calls", "the model calls of {}"),
    "tool": ("tools", "the tool {}"),
    "dependency": ("dependencies", "calls to {}"),
    "paused": ("waiting for a person", ""),
    "wait": ("the network or a queue", "the network or a queue between it and {}"),
}
_MOVES_OF_SPEND = {  # when it rose, and when it fell
    "calls": ("more model calls", "fewer model calls"),
    "inputTokens": ("more input tokens for each call", "fewer input tokens for each call"),
    "outputTokens": ("more output tokens for each call", "fewer output tokens for each call"),
    "model": ("a dearer model", "a cheaper model"),
    "price": ("higher prices", "lower prices"),
    "tools": ("more spent on tools", "less spent on tools"),
    "untraced": ("more spend that has no trace line", "less spend that has no trace line"),
}


def figure_name(figure: str) -> str:
    return _FIGURE_NAMES.get(figure) or f"score {figure.removeprefix(SCORE_PREFIX)}"


def error_words(code: str) -> str:
    """A code as it stands in a sentence. A number or a single word, such as `503`, is introduced as an error."""
    return f"error {code}" if _BARE_CODE.fullmatch(code) else code


def value_words(figure: str, value: float) -> str:
    formats = {FAILURE_RATE: format_percent, DURATION: format_duration, SPEND: format_usd}
    return formats[figure](value) if figure in formats else f"{value:.3g}"


def change_words(figure: str, change: float) -> str:
    """Such as `+2.1 s`, or `−17.0 points`."""
    size = value_words(figure, abs(change))
    return ("−" if change < 0 else "+") + (f"{size.removesuffix('%')} points" if figure == FAILURE_RATE else size)


def figure_words(explanation: Explanation, noun: str = "executions") -> str:
    """Such as `failure rate 20.0% against 3.0% (200 and 1,800 executions)`."""
    figure, before, after = explanation.figure, explanation.before, explanation.after
    values = f"{value_words(figure, after.value)} against {value_words(figure, before.value)}"
    return f"{figure_name(figure)} {values} ({after.size:,} and {before.size:,} {noun})"


def explanation_lines(explanation: Explanation | None, *, is_public: bool = True, with_where: bool = True) -> list[str]:
    """A line on where the change arises, and one on who has it, of those that there is something to say of."""
    if explanation is None:
        return []
    who = who_words(explanation.figure, explanation.who, explanation.after, is_public=is_public)
    return [each for each in (with_where and where_words(explanation), who) if each]


def where_words(explanation: Explanation) -> str:
    """Such as `cache hits fell from 60% to 0% in support (+$0.0040 each)`. Empty if nothing moved by much."""
    moves = [(source, parts) for source in explanation.where for parts in _by_kind(explanation.figure, source)]
    if not moves or abs(first := _change_of(moves[0][1])) <= _LEAST_WORTH_TELLING * abs(explanation.before.value):
        return ""
    second = max(moves[1:], key=lambda move: _change_of(move[1]) / first, default=None)
    told = [moves[0], second] if second and _change_of(second[1]) / first >= _LEAST_SECOND_PART else moves[:1]
    return "; ".join(_move_words(explanation.figure, source.application, parts) for source, parts in told)


def _by_kind(figure: str, source: Source) -> list[list[Part]]:
    """The parts of one kind together, such as a cache that several steps lost. Each root cause stands alone."""
    kinds: dict[object, list[Part]] = {}
    for part in source.parts:
        kinds.setdefault(part if figure == FAILURE_RATE else part.kind, []).append(part)
    sign = -1 if source.change < 0 else 1
    return sorted(kinds.values(), key=lambda parts: -sign * _change_of(parts))


def _change_of(parts: Sequence[Part]) -> float:
    return sum(each.change for each in parts)


def _move_words(figure: str, application: str, parts: Sequence[Part]) -> str:
    change = _change_of(parts)
    part = max(parts, key=lambda each: each.change * change)
    name = part.name if change and part.change / change >= 1 - _LEAST_SECOND_PART else None
    amount = f"({change_words(figure, change)}{' each' if figure == SPEND else ''})"
    if part.kind == "mix":
        return f"traffic shifted between the workflows of {application} {amount}"
    if figure == FAILURE_RATE:
        error = error_words(part.name or "unknown")
        return f"{'fewer' if change < 0 else 'more'} failures begin in {application}, with {error} {amount}"
    if figure == DURATION:
        unnamed, named = _PLACES_OF_TIME[part.kind]
        place = named.format(name) if name else unnamed
        return f"the time is {'saved' if change < 0 else 'lost'} in {application}, in {place} {amount}"
    place = f"{application} › {name}" if name else application
    if part.hit_rates:
        old, new = part.hit_rates
        return f"cache hits {'fell' if new < old else 'rose'} from {old:.0%} to {new:.0%} in {place} {amount}"
    return (
        f"{_MOVES_OF_SPEND[part.kind][change < 0]} in {place} {amount}" if figure == SPEND else f"in {place} {amount}"
    )


def match_words(found: Slice, *, is_public: bool = True) -> str:
    """Such as `cloud.region=eu-west-1 and plan=free`."""
    hidden = found.personal_keys or () if is_public else ()
    return " and ".join(
        f"{key} has one value, which is not shown" if key in hidden else f"{key}={_shortened(key, value)}"
        for key, value in found.match.items()
    )


def _shortened(key: str, value: str) -> str:
    is_hash = key.rpartition(":")[2] in ("config", "prompt") and len(value) > HASH_SHOWN
    return f"{value[:HASH_SHOWN]}…" if is_hash else value


def who_words(figure: str, slices: Sequence[Slice], whole: Level, *, is_public: bool = True) -> str:
    """Such as `only where cloud.region=eu-west-1 (54 of 54 failed, 0 of 88 elsewhere)`. `whole` is all of after."""
    if not slices:
        return ""
    told = []
    for each in slices:
        inside, size = each.after, whole.size - each.after.size
        rest = Level(
            max(whole.value * whole.size - inside.value * inside.size, 0) / size if size > 0 else 0, max(size, 0)
        )
        if figure == FAILURE_RATE:
            counts = [f"{_failed(inside)} failed", f"{_failed(rest)} elsewhere"]
            if each.before.value > inside.value:
                counts = [counts[0], f"{_failed(each.before)} before"]
        else:
            old = f", from {value_words(figure, each.before.value)}" if each.before.size else ""
            counts = [
                f"{value_words(figure, inside.value)}{old}",
                f"against {value_words(figure, rest.value)} elsewhere",
            ]
        counts[0] = f"by a sample, {counts[0]}" if each.is_estimate else counts[0]
        told.append(f"where {match_words(each, is_public=is_public)} ({', '.join(counts[: 1 if slices[1:] else 2])})")
    return f"{'only' if sum(each.share for each in slices) >= _NEARLY_ALL else 'mostly'} {' or '.join(told)}"


def _failed(level: Level) -> str:
    return f"{round(level.value * level.size):,} of {level.size:,}"


def cause_who_words(cause: Cause, *, is_public: bool = True) -> str:
    """Who the cause failed, or empty if it is spread evenly.

    It names the period, since the same slice has other counts in a change or in a comparison of versions.
    """
    if not cause.who:
        return ""
    size = cause.who[0].before.size + cause.who[0].after.size
    who = who_words(FAILURE_RATE, cause.who, Level(cause.requests / size, size), is_public=is_public)
    return f"{who}, counting requests from {moment_words(cause.first_at)} to {moment_words(cause.last_at)}"


def hit_words(cause: Cause) -> str:
    """Such as `3 tenants, 41 users`. Empty for a cause that failed no request."""
    counts = {"tenant": cause.hit.tenants, "user": cause.hit.users} if cause.hit else {}
    return ", ".join(counted(count, noun, grouped=True) for noun, count in counts.items() if count)


def shared_hours_words(hours: int) -> str:
    return f"over the {counted(hours, 'hour')} in which both ran"


def version_detail(comparison: VersionComparison) -> str:
    """Such as `version 2.4.0 (10% of executions since 15 Oct 09:12) is worse than 2.3.0 over the 20 hours in …`."""
    figures = "; ".join(figure_words(each) for each in comparison.explanations if each.verdict == "worse")
    share = f"{comparison.share:.0%} of executions since {moment_words(comparison.since)}"
    beside = f"{listed(comparison.others)} {shared_hours_words(comparison.hours)}"
    return f"version {comparison.version} ({share}) is worse than {beside}: {figures}"
