"""Changes in words, the same in the terminal and on the page. They say what coincides, and claim no cause."""

from collections.abc import Callable, Sequence

from meshhub.common.text import counted, format_duration, format_percent, format_usd
from meshhub.model.changes import Change, Coincidence, Figure
from meshhub.model.inputs import Inputs
from meshhub.report.text.explanations import HASH_SHOWN, error_words, explanation_lines
from meshhub.report.text.layout import Report, Table
from meshhub.report.text.wording import inputs_words, moment_words

FIGURE_NAMES: dict[Figure, str] = {
    "failureRate": "failure rate",
    "p95DurationMs": "p95 duration",
    "spendPerExecutionUsd": "spend per execution",
    "traffic": "traffic",
    "dependencyFailureRate": "failure rate",
    "dependencyP95Ms": "p95 duration",
}
FIGURE_FORMATS: dict[Figure, Callable[[float], str]] = {
    "failureRate": format_percent,
    "p95DurationMs": format_duration,
    "spendPerExecutionUsd": format_usd,
    "traffic": lambda value: f"{value:,.0f} a day",
    "dependencyFailureRate": format_percent,
    "dependencyP95Ms": format_duration,
}
CSV_HEADER = (
    "application", "figure", "at", "ended_at", "before", "before_size", "after", "after_size", "is_worse", "source",
    "coincides", "dependency",
)  # fmt: skip


def movement_words(change: Change) -> str:
    """Such as `failure rate rose from 2.0% to 10.0%`."""
    before, after = (FIGURE_FORMATS[change.figure](level.value) for level in (change.before, change.after))
    if change.figure == "traffic":
        return f"traffic stopped, from {before}"
    name = FIGURE_NAMES[change.figure]
    subject = f"the {name} of calls to {change.dependency}" if change.dependency else name
    verb = "rose" if change.after.value > change.before.value else "fell"
    return f"{subject} {verb} from {before} to {after}"


def period_words(change: Change) -> str:
    """Such as `since 15 Oct 09:12`, in UTC."""
    if change.ended_at:
        return f"from {moment_words(change.at)} to {moment_words(change.ended_at)}"
    return f"since {moment_words(change.at)}"


def sentence(change: Change) -> str:
    """What moved and when, to follow the application's name."""
    return f"{movement_words(change)}, {period_words(change)}"


def coincidences(change: Change, *, with_causes: bool = True) -> list[str]:
    """A phrase for each, but for new configurations and prompts where a new version already says as much."""
    released = {each.application for each in change.coincides if each.kind == "version"}
    return [
        _coincidence(each) + ("" if each.application == change.application else f" in {each.application}")
        for each in change.coincides
        if (each.kind not in ("config", "prompt") or each.application not in released)
        and (with_causes or each.kind != "cause")
    ]


def csv_row(change: Change) -> tuple[object, ...]:
    levels = (change.before.value, change.before.size, change.after.value, change.after.size)
    others = (change.is_worse, change.source, "; ".join(coincidences(change)), change.dependency)
    return change.application, change.figure, change.at, change.ended_at, *levels, *others


def changes_report(changes: Sequence[Change], inputs: Inputs, *, is_public: bool = True) -> Report:
    worse = [each for each in changes if each.is_worse]
    better = [each for each in changes if not (each.is_worse or each.is_mix)]
    mixed = [each for each in changes if each.is_mix]
    if not changes:
        hint = "A small change needs some hundreds of executions on each side to stand out from chance."
        return Report("No change found", [f"Read {inputs_words(inputs)}.", hint], [])
    ongoing = sum(each.ended_at is None for each in worse)
    headline = f"{counted(len(changes), 'change')}: {len(worse)} for the worse, {ongoing} of them not ended"
    tables = [
        _table(title, own, is_public)
        for title, own in (("Worse", worse), ("Better", better), ("Only the mix of workflows moved", mixed))
    ]
    return Report(headline, [f"Read {inputs_words(inputs)}. Times are UTC."], tables)


def _table(title: str, changes: Sequence[Change], is_public: bool) -> Table:
    rows, notes, above = [], [], None
    for change in changes:
        is_under = change.source is not None and change.source == above
        above = above if is_under else change.application
        name = f"└ {change.application}" if is_under else change.application
        # An effect's source is in the row above, with all that happened there.
        said = [f"follows {change.source}"] * bool(change.source)
        said += [each for each in coincidences(change) if not (is_under and each.endswith(f" in {change.source}"))]
        size = f"{change.before.size:,} → {change.after.size:,}"
        rows.append((name, movement_words(change), period_words(change), size, "; ".join(said) or "-"))
        notes.append([] if is_under else explanation_lines(change.explanation, is_public=is_public))
    return Table(title, ("application", "change", "when", "executions", "coincides with"), rows, (3,), notes)


def _coincidence(event: Coincidence) -> str:
    if event.kind == "cause":
        return error_words(event.to) if event.to else f"the end of {error_words(event.from_ or 'unknown')}"
    if event.kind == "mix":
        return f"a shift of traffic from {event.from_} to {event.to}"
    if event.kind == "tenant":
        return f"a surge from tenant {event.to}"
    most = HASH_SHOWN if event.kind in ("config", "prompt") else None
    return f"{event.kind} {(event.from_ or '?')[:most]} → {(event.to or '?')[:most]}"
