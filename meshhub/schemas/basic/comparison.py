"""First decides which pairs of places are refused, then says why. Neither step recurses or follows every path.

A pair stands as accepted until a refusal reaches it, and each refusal is passed on to all that leaned on that pair.
So schemas that refer to themselves end, and no verdict rests on an assumption that later proved false.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from meshhub.common import limits
from meshhub.schemas.allowance import Allowance, OutOfSteps
from meshhub.schemas.basic.places import Schema
from meshhub.schemas.basic.rules import Demand, Pair, Refusal, findings


class Objection(NamedTuple):
    """`pairs` lead from the last step into a field or an item, through any unions, to the place of the refusal."""

    steps: str
    refusal: Refusal
    pairs: list[Pair]
    union_at: str | None  # the steps to the first union of the receiver that lies on the way


class BasicRules:
    """They have steps of their own, so that their words do not depend on the proof. Past those they are silent."""

    def __init__(self, sender: Any, receiver: Any) -> None:
        self._top = (Schema(sender).place(sender), Schema(receiver).place(receiver))
        try:
            self._refused = _refused_pairs(self._top, Allowance(share=0.5).spend)
        except OutOfSteps:
            self._refused = set()

    def objections(self, is_wrong: Callable[[list[Pair]], bool] = lambda _: False) -> Iterator[Objection]:
        """Depth first, leaving out all that lies under a pair which `is_wrong` clears.

        A place that several fields share is reported under each, but never below itself, and just once more when a
        message is full.
        """
        given, top, refused = 0, self._top, self._refused
        trail = [("", [top], findings(*top), given)] if top in refused else []
        barred = {top}  # on the trail, or known to lead only back to it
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
    # For each pair met, the demands that lean on it: their owner, and their choices not yet tried.
    leaning: dict[Pair, list[tuple[Pair, Iterator[Pair]]]] = {top: []}
    unread, newly_refused, read = [top], [], set()

    def refuse(pair: Pair) -> None:
        refused.add(pair)
        newly_refused.append(pair)

    def lean_on_next(owner: Pair, choices: Iterator[Pair]) -> None:
        for choice in choices:
            spend(0.3)
            if choice not in refused:
                if choice not in leaning:
                    unread.append(choice)
                leaning.setdefault(choice, []).append((owner, choices))
                return
        refuse(owner)

    while unread or newly_refused:
        if newly_refused:
            for owner, choices in leaning.pop(newly_refused.pop(), ()):
                if owner not in refused:
                    lean_on_next(owner, choices)
            continue
        pair = unread.pop()
        spend(2 + len(pair[0].values or ()) / 10 + len(pair[1].required) / 10)
        if pair[0] not in read:  # reading a place costs far more than meeting it again
            read.add(pair[0])
            spend(25 + len(pair[0].values or ()) + 4 * len(pair[0].properties))
        # What lies below a pair that is already refused is decided too, since it has reasons of its own.
        for finding in findings(*pair):
            if isinstance(finding, Demand):
                lean_on_next(pair, finding.choices())
            elif pair not in refused:
                refuse(pair)
    return refused
