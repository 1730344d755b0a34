"""Splits a change into parts that add up to it, by application.

Each workflow is compared with itself, and weighted by its share of the traffic after the change. What is left over
comes from the shift in those shares, and is called the `mix`.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from meshhub.changes.explaining.groups import Row, Workflow
from meshhub.changes.explaining.verdicts import Pairing
from meshhub.model.explanations import Part, Source

_DIGITS = 12  # beyond these, two floats differ only by their rounding


class Term(NamedTuple):
    """Names one part of a change, such as the time that one application spent in one model."""

    application: str
    kind: str
    name: str | None = None


Terms = defaultdict[Term, float]


class Cell(NamedTuple):
    """One workflow's rows on both sides. A row's sum times its side's weight is what it adds to that side's mean."""

    before: Sequence[Row]
    before_weight: float
    after: Sequence[Row]
    after_weight: float

    def signed(self) -> Iterator[tuple[Row, float]]:
        yield from ((row, -self.before_weight) for row in self.before)
        yield from ((row, self.after_weight) for row in self.after)


def cells_of(pairing: Pairing, before: Sequence[Row], after: Sequence[Row]) -> Iterator[Cell]:
    """Yields a cell for each workflow that ran on both sides, and one that compares new workflows with the old mean."""
    olds, news, weight = _by_workflow(before), _by_workflow(after), 1 / pairing.after.whole.size
    for each in pairing.shared:
        yield Cell(olds[each], pairing.share(each) / pairing.baseline(each).size, news[each], weight)
    if unseen := [each for each in pairing.comparable if each not in pairing.before.strata]:
        old_weight = sum(map(pairing.share, unseen)) / pairing.before.whole.size
        yield Cell(before, old_weight, [row for each in unseen for row in news[each]], weight)


def _by_workflow(rows: Iterable[Row]) -> defaultdict[Workflow, list[Row]]:
    found = defaultdict(list)
    for row in rows:
        found[row["entry_application"], row["workflow"]].append(row)
    return found


def failure_terms(cells: Iterable[Cell]) -> Terms:
    terms: Terms = defaultdict(float)
    for cell in cells:
        for row, weight in cell.signed():
            terms[Term(row["application"], "cause", row["code"])] += weight * row["failures"]
    return terms


def score_terms(pairing: Pairing) -> Terms:
    """A score has no parts of its own, so its change lies with the workflow at which the request came in."""
    terms: Terms = defaultdict(float)
    for each in pairing.comparable:
        moved = pairing.after.strata[each].mean - pairing.baseline(each).mean
        terms[Term(each[0], "own", each[1])] += pairing.share(each) * moved
    return terms


def mix_terms(pairing: Pairing) -> Terms:
    """A workflow adds to the mean by gaining share if it lay above the mean, or by losing share if it lay below."""
    before, terms = pairing.before, defaultdict[Term, float](float)
    for each, stratum in before.strata.items() if pairing.shared else ():
        gained = pairing.share(each) - stratum.size / before.whole.size
        terms[Term(each[0], "mix")] += gained * (stratum.mean - before.whole.mean)
    for each in sorted(pairing.after.strata.keys() - set(pairing.comparable)):
        terms[Term(each[0], "mix")] += pairing.share(each) * (pairing.after.strata[each].mean - before.whole.mean)
    return terms


def sources_of(
    terms: Mapping[Term, float],
    direction: float,
    suspicion: Mapping[str, float],
    hit_rates: Mapping[Term, tuple[float, float]],
) -> list[Source]:
    """Groups the terms by application. The most suspect comes first, and then those that moved most in `direction`."""
    parts: defaultdict[str, list[Part]] = defaultdict(list)
    for term, change in sorted(terms.items(), key=lambda each: (each[0].application, each[0].kind, each[0].name or "")):
        if change := round(change, _DIGITS):
            part = Part(kind=term.kind, name=term.name, change=change, hit_rates=hit_rates.get(term))
            parts[term.application].append(part)
    sources = [
        Source(
            name, round(sum(it.change for it in own), _DIGITS) + 0, sorted(own, key=lambda it: -direction * it.change)
        )
        for name, own in parts.items()
    ]
    return sorted(sources, key=lambda each: (-suspicion.get(each.application, 0), -direction * each.change))
