"""Applies the basic rules: first finds the pairs of subschemas that are incompatible, then gives their reasons.

A pair counts as compatible until an objection reaches it, and each objection spreads to the pairs that depended on that
one. So recursive schemas terminate, and no result rests on an assumption that later proved false.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from meshhub.common import limits
from meshhub.schemas.allowance import Allowance, OutOfSteps
from meshhub.schemas.basic.rules import Demand, Pair, Refusal, findings
from meshhub.schemas.basic.subschemas import Schema


class Objection(NamedTuple):
    """A basic rule's refusal at the path `steps`.

    `pairs` lead from the last field or item on that path, through any unions, to the subschemas that conflict.
    """

    steps: str
    refusal: Refusal
    pairs: list[Pair]
    union_at: str | None  # The path to the receiver's first union on the way, if there is one.


class BasicRules:
    """The rules have their own budget, so their messages do not depend on the proof. Past it they report nothing."""

    def __init__(self, sender: Any, receiver: Any) -> None:
        self._top = (Schema(sender).subschema(sender), Schema(receiver).subschema(receiver))
        try:
            self._refused = _refused_pairs(self._top, Allowance(share=0.5).spend)
        except OutOfSteps:
            self._refused = set()

    def objections(self, is_wrong: Callable[[list[Pair]], bool] = lambda _: False) -> Iterator[Objection]:
        """Yields the objections depth first, skipping all under a pair that `is_wrong` proves compatible.

        A subschema that several fields share is reported under each, but only once more after the message is full. A
        recursive one is not entered again below itself.
        """
        given, top, refused = 0, self._top, self._refused
        trail = [("", [top], findings(*top), given)] if top in refused else []
        barred = {top}  # The pairs that are on the trail, or are known to lead only back to it.
        while trail:
            _, pairs, remaining, given_before = trail[-1]
            finding = next(remaining, None)
            if finding is None:
                trail.pop()
                if given_before < given <= limits.SCHEMA_REASONS:
                    barred.remove(pairs[-1])
            elif isinstance(finding, Refusal):
                given += 1
                steps = [step for step, *_ in trail]
                unions = ("".join(steps[: at + 1]) for at, each in enumerate(trail) if each[1][-1][1].union)
                yield Objection("".join(steps), finding, pairs, next(unions, None))
            elif (first := next(finding.choices())) not in barred and all(
                pair in refused for pair in finding.choices()
            ):
                below = [first] if finding.step else [*pairs, first]
                if not is_wrong(below):
                    barred.add(first)
                    trail.append((finding.step, below, findings(*first), given))


def _refused_pairs(top: Pair, spend: Callable[[float], None]) -> set[Pair]:
    refused: set[Pair] = set()
    # For each pair, the demands that depend on it: the pair that makes the demand, and its untried alternatives.
    dependents: dict[Pair, list[tuple[Pair, Iterator[Pair]]]] = {top: []}
    unread, newly_refused, read = [top], [], set()

    def refuse(pair: Pair) -> None:
        refused.add(pair)
        newly_refused.append(pair)

    def depend_on_next(owner: Pair, choices: Iterator[Pair]) -> None:
        for choice in choices:
            spend(0.3)
            if choice not in refused:
                if choice not in dependents:
                    unread.append(choice)
                dependents.setdefault(choice, []).append((owner, choices))
                return
        refuse(owner)

    while unread or newly_refused:
        if newly_refused:
            for owner, choices in dependents.pop(newly_refused.pop(), ()):
                if owner not in refused:
                    depend_on_next(owner, choices)
            continue
        pair = unread.pop()
        spend(2 + len(pair[0].values or ()) / 10 + len(pair[1].required) / 10)
        if pair[0] not in read:  # Reading a subschema costs far more than meeting it again.
            read.add(pair[0])
            spend(25 + len(pair[0].values or ()) + 4 * len(pair[0].properties))
        # The pairs below a refused pair are decided too, since they may add reasons.
        for finding in findings(*pair):
            if isinstance(finding, Demand):
                depend_on_next(pair, finding.choices())
            elif pair not in refused:
                refuse(pair)
    return refused
