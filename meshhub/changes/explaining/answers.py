"""Explains comparisons, and puts that to use for changes and for root causes."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from meshhub.changes.explaining.durations import duration_terms
from meshhub.changes.explaining.groups import NOBODY, Comparison, Engines, Group, Row, remembered, text_of, units
from meshhub.changes.explaining.spending import spend_terms
from meshhub.changes.explaining.verdicts import Pairing, Sums
from meshhub.changes.explaining.where import Term, cells_of, failure_terms, mix_terms, score_terms, sources_of
from meshhub.changes.explaining.who import FEWEST_IN_A_SLICE, find_slices
from meshhub.common.times import parse_time
from meshhub.engine.engine import Engine
from meshhub.model.causes import CauseEvidence, Hit
from meshhub.model.changes import FIGURES_OF_CHANGES, Change
from meshhub.model.explanations import DURATION, FAILURE_RATE, SPEND, Explanation, Slice, Source

_PART_FILES = {FAILURE_RATE: "failure_parts", DURATION: "time_parts", SPEND: "spend_parts"}
_FEWEST_FAILED_REQUESTS = 5  # fewer can hardly single out a slice beyond chance
MOST_CAUSES_SEARCHED = 100


def pairings_of(
    engines: Engines, comparisons: Sequence[Comparison], *, with_clusters: bool = True
) -> dict[int, Pairing]:
    """Without clusters, which take most of the time, members count as independent."""
    steps, last = (units() | {"sums": text_of("sums")}, "clusters") if with_clusters else (units(), "sums")
    rows = engines.rows(dict(enumerate(comparisons)), steps, last)
    return {
        number: Pairing(each, *(Sums(rows[2 * number + side], each.figure) for side in (0, 1)))
        for number, each in enumerate(comparisons)
    }


def explain(engines: Engines, comparisons: Sequence[Comparison]) -> list[Explanation | None]:
    """One for each comparison, or None where a side has no such figure."""

    def work() -> list[Explanation | None]:
        pairings = {number: each for number, each in pairings_of(engines, comparisons).items() if not each.is_empty}
        where = _sources(engines, pairings)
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


def _sources(engines: Engines, pairings: Mapping[int, Pairing]) -> dict[int, list[Source]]:
    rows: dict[int, list[Row]] = {}
    for figure, file in _PART_FILES.items():
        own = {number: each.comparison for number, each in pairings.items() if each.comparison.figure == figure}
        rows |= engines.rows(own, units() | ({"spenders": text_of("spenders")} if figure == SPEND else {}), file)
    return {
        number: _sources_in(each, rows.get(2 * number, []), rows.get(2 * number + 1, []))
        for number, each in pairings.items()
    }


def _sources_in(pairing: Pairing, before: Sequence[Row], after: Sequence[Row]) -> list[Source]:
    figure, cells = pairing.comparison.figure, list(cells_of(pairing, before, after))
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
    if terms:  # The SQL rounds to whole numbers, and the largest part takes up the difference.
        terms[max(terms, key=lambda each: abs(terms[each]))] += change - sum(terms.values())
    return sources_of(terms, direction, suspicion, hit_rates)


def with_explanations(engine: Engine, changes: Sequence[tuple[Change, int, int]]) -> list[Change]:
    """Each change comes with the start of its period before, and the end of its period after, in milliseconds."""
    comparisons = {}
    for number, (change, from_ms, until_ms) in enumerate(changes):
        if figure := FIGURES_OF_CHANGES.get(change.figure):
            at_ms = round(parse_time(change.at).timestamp() * 1000)
            before = Group.of([change.application], from_ms=from_ms, until_ms=at_ms)
            comparisons[number] = Comparison(figure, before, before._replace(from_ms=at_ms, until_ms=until_ms))
    found = dict(zip(comparisons, explain(Engines(engine, engine), list(comparisons.values())), strict=True))
    return [replace(change, explanation=found.get(number)) for number, (change, *_) in enumerate(changes)]


def with_victims(engine: Engine, causes: Sequence[CauseEvidence]) -> list[CauseEvidence]:
    """Adds `who` and `hit`. A cause's requests are held against the others of the same entry workflows and period."""
    rows = engine.dicts("explaining/cause_reach") if causes else []
    reach = {tuple(row["cause"]): row for row in rows}
    searched = [each.cause.key for each in causes if each.cause.requests >= _FEWEST_FAILED_REQUESTS]
    comparisons = [
        Comparison(FAILURE_RATE, NOBODY, Group(row["entries"], True, row["first_ms"], row["last_ms"] + 1, cause=key))
        for key in searched[:MOST_CAUSES_SEARCHED]
        for row in [reach[key]]
    ]

    def work() -> dict[int, list[Slice]]:
        engines = Engines(engine, engine)
        pairings = pairings_of(engines, comparisons, with_clusters=False)  # a slice is checked with its own
        return find_slices(engines, {number: each for number, each in pairings.items() if _can_have_slices(each)})

    found = remembered(engine, comparisons, dict[int, list[Slice]], work) if comparisons else {}
    who = {searched[number]: slices for number, slices in found.items()}

    def completed(evidence: CauseEvidence) -> CauseEvidence:
        row = reach.get(evidence.cause.key, {"tenants": 0, "users": 0})
        cause = replace(evidence.cause, who=who.get(evidence.cause.key, []), hit=Hit(row["tenants"], row["users"]))
        return evidence._replace(cause=cause)

    return list(map(completed, causes))
