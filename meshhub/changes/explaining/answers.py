"""Explains the difference between two groups, and applies that to changes and to root causes."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from meshhub.changes.explaining.durations import duration_terms, time_part_rows
from meshhub.changes.explaining.groups import NOBODY, Comparison, Engines, Group, remembered, text_of, units
from meshhub.changes.explaining.spending import spend_terms
from meshhub.changes.explaining.verdicts import Pairing
from meshhub.changes.explaining.where import Cell, Term, cells_of, failure_terms, mix_terms, score_terms, sources_of
from meshhub.changes.explaining.who import FEWEST_IN_A_SLICE, find_slices
from meshhub.common.times import parse_time
from meshhub.engine.engine import Engine
from meshhub.model.causes import CauseEvidence, Hit
from meshhub.model.changes import FIGURES_OF_CHANGES, Change
from meshhub.model.explanations import DURATION, FAILURE_RATE, SPEND, Explanation, Slice, Source

_PART_FILES = {FAILURE_RATE: "failure_parts", SPEND: "spend_parts"}
_FEWEST_FAILED_REQUESTS = 5  # fewer can hardly single out a slice beyond chance
MOST_CAUSES_SEARCHED = 50
_SIZED_FROM = 2000  # requests, from which the size of a cause's group is estimated


def pairings_of(
    engines: Engines, comparisons: Mapping[int, Comparison], *, with_clusters: bool = True
) -> dict[int, Pairing]:
    """Sums both sides of each comparison.

    With `with_clusters` the sums cover only the sampled members. Without it they stand for the whole groups.
    """
    steps, last = (units() | {"sums": text_of("sums")}, "clusters") if with_clusters else (units(), "sums")
    rows = engines.rows(comparisons, steps, last)
    return {
        number: Pairing.of(each, rows[2 * number], rows[2 * number + 1], is_scaled=not with_clusters)
        for number, each in comparisons.items()
    }


def _measured(engines: Engines, comparisons: Sequence[Comparison]) -> tuple[dict[int, Pairing], dict[int, Pairing]]:
    """Returns the exact sums of the comparisons that have members on both sides, and the sums of a sample of each."""
    every = pairings_of(engines, dict(enumerate(comparisons)), with_clusters=False)
    exact = {number: each for number, each in every.items() if not each.is_empty}
    drawn = pairings_of(engines, {number: each.bounded() for number, each in exact.items()})
    for number, sample in drawn.items():
        sides = (
            (exact[number].before, sample.before, sample.comparison.before),
            (exact[number].after, sample.after, sample.comparison.after),
        )
        for whole, sums, group in sides:  # Halving a group halves the others that a member shares its cluster with.
            whole.likeness = [(alike, others * 2 ** group.thinning[0]) for alike, others in sums.likeness]
    return exact, drawn


def explain(engines: Engines, comparisons: Sequence[Comparison]) -> list[Explanation | None]:
    """An explanation for each comparison, or None where a side has no such figure."""

    def work() -> list[Explanation | None]:
        pairings, drawn = _measured(engines, comparisons)
        where = _sources(engines, pairings, drawn)
        who = find_slices(engines, {number: each for number, each in pairings.items() if _can_have_slices(each)})
        found = {
            number: Explanation(
                figure=each.comparison.figure,
                before=each.before.level,
                after=each.after.level,
                verdict=each.verdict(),
                where=where[number],
                who=who.get(number, []),
            )
            for number, each in pairings.items()
        }
        return [found.get(number) for number in range(len(comparisons))]

    if not comparisons or engines.before is not engines.after:
        return work()
    return remembered(engines.after, [comparisons, engines.reaching], list[Explanation | None], work)


def _can_have_slices(pairing: Pairing) -> bool:
    return pairing.after.whole.size > FEWEST_IN_A_SLICE and abs(pairing.change_within) > 1e-12


def _sources(engines: Engines, exact: Mapping[int, Pairing], drawn: Mapping[int, Pairing]) -> dict[int, list[Source]]:
    rows = time_part_rows(engines, {n: each for n, each in drawn.items() if each.comparison.figure == DURATION})
    for figure, file in _PART_FILES.items():
        own = {number: each.comparison for number, each in drawn.items() if each.comparison.figure == figure}
        rows |= engines.rows(own, units() | ({"spenders": text_of("spenders")} if figure == SPEND else {}), file)
    found = {}
    for number, pairing in exact.items():
        # Failures come counted for the whole group, and times and amounts for the members that were drawn.
        counted = pairing if pairing.comparison.figure == FAILURE_RATE else drawn[number]
        found[number] = _sources_in(pairing, list(cells_of(counted, *(rows.get(2 * number + it, []) for it in (0, 1)))))
    return found


def _sources_in(pairing: Pairing, cells: Sequence[Cell]) -> list[Source]:
    figure = pairing.comparison.figure
    change = pairing.after.whole.mean - pairing.before.whole.mean
    direction = -1 if change < 0 else 1
    suspicion: dict[str, float] = {}
    hit_rates: dict[Term, tuple[float, float]] = {}
    if figure == DURATION:
        terms, suspicion, direction = duration_terms(cells, change)
    elif figure == SPEND:
        terms, hit_rates = spend_terms(cells)
    else:
        terms = failure_terms(cells) if figure == FAILURE_RATE else score_terms(pairing)
    terms.update(mix_terms(pairing))
    if terms:  # The largest part takes up what rounding, or a sample, leaves over.
        terms[max(terms, key=lambda each: abs(terms[each]))] += change - sum(terms.values())
    return sources_of(terms, direction, suspicion, hit_rates)


def with_explanations(engine: Engine, changes: Sequence[tuple[Change, int, int]]) -> list[Change]:
    """Adds an explanation to each change that can have one.

    Each change comes with the start of its period before and the end of its period after, in milliseconds.
    """
    comparisons = {}
    for number, (change, from_ms, until_ms) in enumerate(changes):
        if figure := FIGURES_OF_CHANGES.get(change.figure):
            at_ms = round(parse_time(change.at).timestamp() * 1000)
            before = Group.of([change.application], from_ms=from_ms, until_ms=at_ms)
            comparisons[number] = Comparison(figure, before, before._replace(from_ms=at_ms, until_ms=until_ms))
    found = dict(zip(comparisons, explain(Engines(engine, engine), list(comparisons.values())), strict=True))
    return [replace(change, explanation=found.get(number)) for number, (change, *_) in enumerate(changes)]


def with_victims(engine: Engine, causes: Sequence[CauseEvidence]) -> list[CauseEvidence]:
    """Adds `who` and `hit` to each cause.

    The requests that it failed are compared with the others that came in at the same workflows in the same period.
    """
    rows = engine.dicts("explaining/cause_reach") if causes else []
    reach = {tuple(row["cause"]): row for row in rows}
    searched = [each.cause.key for each in causes if each.cause.requests >= _FEWEST_FAILED_REQUESTS]
    groups = [
        Group(reach[key]["entries"], True, reach[key]["first_ms"], reach[key]["last_ms"] + 1, cause=key)
        for key in searched[:MOST_CAUSES_SEARCHED]
    ]

    def work() -> dict[int, list[Slice]]:
        engines, days = Engines(engine, engine), engine.tuples("explaining/daily_sizes")
        comparisons = [
            Comparison(FAILURE_RATE, NOBODY, each.thinned(1, _SIZED_FROM / _rough_size(each, days))) for each in groups
        ]
        pairings = pairings_of(engines, dict(enumerate(comparisons)), with_clusters=False)
        return find_slices(engines, {number: each for number, each in pairings.items() if _can_have_slices(each)})

    found = remembered(engine, groups, dict[int, list[Slice]], work) if groups else {}
    who = {searched[number]: slices for number, slices in found.items()}

    def completed(evidence: CauseEvidence) -> CauseEvidence:
        row = reach.get(evidence.cause.key, {"tenants": 0, "users": 0})
        cause = replace(evidence.cause, who=who.get(evidence.cause.key, []), hit=Hit(row["tenants"], row["users"]))
        return evidence._replace(cause=cause)

    return list(map(completed, causes))


def _rough_size(group: Group, days: Sequence[tuple[str, str, int, int, int]]) -> float:
    """About how many members a group has, if executions were spread evenly over each day."""
    entries = {tuple(each) for each in group.entries}
    return 1 + sum(
        executions * (min(last_ms + 1, group.until_ms) - max(first_ms, group.from_ms)) / (last_ms + 1 - first_ms)
        for application, workflow, first_ms, last_ms, executions in days
        if first_ms < group.until_ms and last_ms >= group.from_ms and (application, workflow) in entries
    )
