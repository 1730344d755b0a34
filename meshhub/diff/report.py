"""A difference in words. Only what changed is listed, the worst first, so that a table can be cut at its end."""

import math
from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from meshhub.common.text import counted, format_duration, format_percent, format_usd
from meshhub.contracts.usage import usage_words
from meshhub.diff.answer_tables import cause_table, spend_table
from meshhub.diff.causes import GrownCause
from meshhub.diff.figures import FAILURE_RATE, P95, PASS_HAT_K, SPEND, Figure, Sample
from meshhub.diff.interfaces import interface_headline, interface_tables
from meshhub.diff.result import Difference
from meshhub.diff.structure import Changes, Item, UsedProblem
from meshhub.report.text.explanations import (
    error_words,
    explanation_lines,
    figure_name,
    figure_words,
    shared_hours_words,
)
from meshhub.report.text.layout import Report, Table
from meshhub.report.text.wording import blast_radius_words, inputs_words, listed

_TITLES = {
    FAILURE_RATE: "Failure rate",
    PASS_HAT_K: "pass^k",
    P95: "p95 duration",
    SPEND: "Spend per execution",
}
_VERDICTS = {"worse": "worse", "no-worse": "no worse", "too-few": "cannot tell"}
_LEAST_FOR_P95 = 20  # of fewer durations, the nearest rank is the slowest


def difference_report(found: Difference, *, is_public: bool = True) -> Report:
    problems, rows = found.problems, list(_structure_rows(found))
    moved = [figure for figure in found.figures if figure.change != 0]
    counts = {
        counted(len(problems.new), "new problem"): problems.new,
        f"{counted(len(problems.fixed), 'problem')} fixed": problems.fixed,
        f"{counted(len(problems.unchecked), 'problem')} no longer checked": problems.unchecked,
        f"{counted(len(rows), 'change')} to the mesh": rows,
        f"{len(moved)} of {counted(len(found.figures), 'figure')} changed": moved,
        f"{counted(len(found.causes), 'cause')} new or grown": found.causes,
    }
    worse = [figure_name(each.figure) for each in found.explanations if each.verdict == "worse"]
    parts = [f"{listed(worse)} worse"] if worse else []
    parts += [*(words for words, items in counts.items() if items), *interface_headline(found.interfaces)]
    return Report(
        "meshhub diff · " + (", ".join(parts) or "no difference"),
        [*_explanation_lines(found, is_public), *_side_lines(found)],
        [
            _problem_table("New problems", problems.new),
            _problem_table("Problems that can no longer be checked", problems.unchecked),
            _problem_table("Fixed problems", problems.fixed),
            *interface_tables(found.interfaces),
            cause_table(found.causes),
            Table("The mesh", ("change", "of", "name"), rows),
            *(_figure_table(name, [each for each in moved if each.name == name], found.causes) for name in _TITLES),
            spend_table(found.spend),
        ],
    )


def _explanation_lines(found: Difference, is_public: bool) -> Iterator[str]:
    """A line for each figure, those that are worse first, with where and who under it."""
    narrowing = found.new.inputs.narrowing
    noun = "executions" if narrowing and len(narrowing.applications or ()) == 1 else "requests"
    for each in sorted(found.explanations, key=lambda each: each.verdict != "worse"):
        if each.before.value or each.after.value:
            yield f"{_VERDICTS[each.verdict]}: {figure_words(each, noun)}"
            yield from (f"  {line}" for line in explanation_lines(each, is_public=is_public))
            if each.figure == FAILURE_RATE and each.verdict != "worse" and (risen := _risen_beyond_chance(found)):
                tables = f"the tables show a rise beyond chance in {listed(risen)}"
                yield f"  {tables}; this verdict is on all {noun} together, and needs more evidence"
    if (between := found.between) and between.hours:
        compared = f"These compare {between.new} with {between.old} {shared_hours_words(between.hours)}."
        yield f"{compared} The tables below also count the other hours."
    elif between and between.hours == 0 and found.old.first_started_at and found.new.first_started_at:
        yield f"{between.old} and {between.new} never ran in the same hour, so their whole periods are compared."


def _risen_beyond_chance(found: Difference) -> list[str]:
    """The applications whose failure rate, or one of whose causes, the tables call beyond chance."""
    names = {each.application for each in found.figures if each.interval and each.interval[0] > 0}
    return sorted(names | {each.cause.application for each in found.causes if each.is_beyond_chance})


def _side_lines(found: Difference) -> Iterator[str]:
    """What each side read. The two sides of `--between` are one reading, so their window is said once."""
    old, new = found.old, found.new
    shared = old.inputs.window if found.between and old.inputs.window == new.inputs.window else None
    for name, side in (("old", old), ("new", new)):
        inputs = replace(side.inputs, window=None) if shared else side.inputs
        period = f"; the first started {side.first_started_at}, the last {side.last_started_at}"
        yield f"{name}: {inputs_words(inputs)}{period if side.first_started_at else ''}"
    if shared:
        yield f"both: only {shared}"


def _problem_table(title: str, problems: list[UsedProblem]) -> Table:
    rows = [
        (
            f"{each.consumer} → {each.producer}",
            each.message + (f" (example: {each.example_text})" if each.example_text else ""),
            blast_radius_words(each.blast_radius),
            usage_words(each.usage),
        )
        for each in problems
    ]
    return Table(title, ("where", "problem", "blast radius", "usage"), rows)


def _structure_rows(found: Difference) -> Iterator[tuple[str, str, str]]:
    def rows(kind: str, changes: Changes[Item], name: Callable[[Item], str]) -> Iterator[tuple[str, str, str]]:
        yield from (("removed", kind, name(each)) for each in changes.removed)
        yield from (("added", kind, name(each)) for each in changes.added)

    yield from rows("application", found.applications, str)
    for each in found.versions:
        yield "changed", "version", f"{each.application}: {each.old or 'no snapshot'} → {each.new or 'no snapshot'}"
    yield from rows("export", found.exports, lambda it: f"{it.application} › {it.name}")
    yield from rows("contract", found.contracts, lambda it: f"{it.from_} › {it.contract} → {it.to} › {it.target}")
    yield from rows("observed edge", found.edges, lambda it: f"{it.from_} → {it.to} ({counted(it.calls, 'call')})")
    yield from rows("workflow", found.workflows, lambda it: f"{it.application} › {it.workflow}")
    yield from (("changed", "configHash", f"{it.application} › {it.workflow}") for it in found.reconfigured_workflows)


def _figure_table(name: str, figures: list[Figure], causes: Sequence[GrownCause]) -> Table:
    rows = [
        (
            each.application + ("" if each.suite is None else f" › {each.suite}"),
            _sample_words(name, each.old),
            _sample_words(name, each.new),
            _change_words(each),
            _caution(each, causes),
        )
        for each in sorted(figures, key=_worsening, reverse=True)
    ]
    return Table(_TITLES[name], ("application", "old", "new", "change", "note"), rows, (1, 2, 3))


def _worsening(figure: Figure) -> float:
    if figure.old is None or figure.change is None:
        return -math.inf
    if figure.interval:
        return figure.interval[0]  # the least that it rose by, so that a small sample does not lead
    if figure.name == PASS_HAT_K:
        return -figure.change
    return figure.change / abs(figure.old.value) if figure.old.value else math.copysign(math.inf, figure.change)


def _sample_words(name: str, sample: Sample | None) -> str:
    if sample is None:
        return "no data"
    if sample.count is None:
        return f"{format_duration(sample.value) if name == P95 else format_usd(sample.value)} (n = {sample.size})"
    runs = "" if sample.runs is None else f", k = {sample.runs}"
    return f"{format_percent(sample.value)} ({sample.count} of {sample.size}{runs})"


def _change_words(figure: Figure) -> str:
    if figure.old is None or figure.change is None:
        return ""
    sign, size = "+" if figure.change > 0 else "−", abs(figure.change)
    if figure.old.count is not None:
        return f"{sign}{format_percent(size).removesuffix('%')} points"
    if not figure.old.value:
        return "from 0"
    growth = figure.change / abs(figure.old.value)
    return f"×{1 + growth:,.1f}" if growth >= 1 else sign + format_percent(abs(growth))


def _caution(figure: Figure, causes: Sequence[GrownCause]) -> str:
    old, new = figure.old, figure.new
    if not (old and new):
        return "not comparable"
    if figure.interval:
        is_chance = figure.interval[0] <= 0 <= figure.interval[1]
        return _chance_words(figure.application, causes) if is_chance else "beyond chance"
    if figure.name == P95 and min(old.size, new.size) < _LEAST_FOR_P95:
        return f"under {_LEAST_FOR_P95} executions, p95 is the slowest"
    return "k differs" if old.runs != new.runs else ""


def _chance_words(application: str, causes: Sequence[GrownCause]) -> str:
    """One cause can surely grow while the rate that it is a part of is lost in the noise of the others."""
    sure = [each.cause for each in causes if each.is_beyond_chance]
    codes = {each.code for each in sure if application in (each.application, *each.entry_applications)}
    if not codes:
        return "could be chance"
    return f"could be chance in total, though {listed([error_words(each) for each in sorted(codes)])} grew"
