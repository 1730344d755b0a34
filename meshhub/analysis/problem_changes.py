"""Which problems a change brings and which it ends. One that only got smaller is not new; one that spread is."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from meshhub.model.federation import ContractCheck, Pairing, Problem

_BETWEEN_REASONS = re.compile(r"; (?!the sender |only )")  # those two go on with the same reason


class Found(NamedTuple):
    pairing: Pairing
    problem: Problem


class ProblemChanges(NamedTuple):
    """`out_of_sight` holds the earlier problems that can no longer be checked, which is not the same as fixed."""

    new: list[Found]
    fixed: list[Found]
    out_of_sight: list[Found]


def problem_changes(before: ContractCheck, after: ContractCheck, described: Iterable[str]) -> ProblemChanges:
    """`described` names the applications that have a snapshot after the change."""
    earlier, later = _by_place(before), _by_place(after)
    new = [
        found
        for place, group in later.items()
        for found in group
        if not any(_is_within(found.problem, old.problem) for old in earlier.get(place, ()))
    ]
    changes, visible = ProblemChanges(new, [], []), set(described) - set(after.undeclared)
    unchecked = {(each.edge.from_, each.edge.contract) for each in after.pairings if not each.is_checked}
    for place, group in earlier.items():
        for found in group if place not in later else ():
            edge = found.pairing.edge
            is_in_sight = edge.from_ in visible and (edge.from_, edge.contract) not in unchecked
            (changes.fixed if is_in_sight else changes.out_of_sight).append(found)
    return changes


def _by_place(contracts: ContractCheck) -> dict[tuple[str, ...], list[Found]]:
    places: dict[tuple[str, ...], list[Found]] = defaultdict(list)
    for pairing in contracts.pairings:
        for problem in pairing.problems:
            payload = problem.message.partition(": ")[0]
            places[problem.code, problem.producer, problem.consumer, payload].append(Found(pairing, problem))
    return dict(places)


def _is_within(problem: Problem, earlier: Problem) -> bool:
    return _reasons(problem) <= _reasons(earlier) and set(problem.blast_radius) <= set(earlier.blast_radius)


def _reasons(problem: Problem) -> set[str]:
    return set(_BETWEEN_REASONS.split(problem.message.partition(": ")[2]))
