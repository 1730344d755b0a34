"""Finds which contract problems a change introduces and which it fixes.

A problem that only got smaller is not new. One that rejects more values, or reaches more workflows, is.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from meshhub.model.federation import ContractCheck, Grounds, Pairing, Problem


class Found(NamedTuple):
    """A problem with its pairing and its schemas. `place` identifies it across versions."""

    pairing: Pairing
    problem: Problem
    grounds: Grounds

    @property
    def place(self) -> tuple[str, ...]:
        return self.problem.code, self.problem.producer, self.problem.consumer, self.grounds.payload


class ProblemChanges(NamedTuple):
    """`out_of_sight` holds the earlier problems that can no longer be checked, which is not the same as fixed."""

    new: list[Found]
    fixed: list[Found]
    out_of_sight: list[Found]


def problem_changes(before: ContractCheck, after: ContractCheck, described: Iterable[str]) -> ProblemChanges:
    """Compares two checks. `described` names the applications that have a snapshot after the change."""
    earlier, later = by_place(before), by_place(after)
    new = [
        found
        for place, group in later.items()
        for found in group
        if not any(_is_within(found, old) for old in earlier.get(place, ()))
    ]
    changes, visible = ProblemChanges(new, [], []), set(described) - set(after.undeclared)
    unsure = (each.edge for each in after.pairings if each.unchecked or not each.is_checked)
    unchecked = {(edge.from_, edge.contract) for edge in unsure}
    for place, group in earlier.items():
        for found in group if place not in later else ():
            edge = found.pairing.edge
            is_in_sight = edge.from_ in visible and (edge.from_, edge.contract) not in unchecked
            (changes.fixed if is_in_sight else changes.out_of_sight).append(found)
    return changes


def by_place(contracts: ContractCheck) -> dict[tuple[str, ...], list[Found]]:
    places: dict[tuple[str, ...], list[Found]] = defaultdict(list)
    for pairing in contracts.pairings:
        for problem, grounds in zip(pairing.problems, pairing.grounds, strict=True):
            found = Found(pairing, problem, grounds)
            places[found.place].append(found)
    return dict(places)


def _is_within(found: Found, earlier: Found) -> bool:
    return set(found.problem.blast_radius) <= set(earlier.problem.blast_radius) and not refuses_more(earlier, found)


def refuses_more(earlier: Found, later: Found) -> bool:
    """Whether `later` rejects any value that `earlier` did not. Both must have the same `place`."""
    before, after = earlier.grounds.schemas, later.grounds.schemas
    if before is None or after is None or repr(before) == repr(after):
        return (before is None) != (after is None)
    from meshhub.schemas import novelty

    return novelty.refuses_more(before, after)
