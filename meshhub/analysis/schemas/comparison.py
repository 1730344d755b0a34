"""First decides which pairs of places are refused, then says why. Neither step recurses or follows every path.

A pair stands as accepted until a refusal reaches it, and each refusal is passed on to all that leaned on that pair.
So schemas that refer to themselves end, and no verdict rests on an assumption that later proved false.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from meshhub.analysis.schemas.places import Schema
from meshhub.analysis.schemas.rules import Demand, Pair, Refusal, findings
from meshhub.common import limits


class TooManyComparisons(Exception):
    def __init__(self) -> None:
        super().__init__(f"the schemas need more than the limit of {limits.SCHEMA_COMPARISONS:,} comparisons")


def reasons_refused(sender: Any, receiver: Any) -> list[str]:
    """Why `receiver` does not accept everything that `sender` allows; nothing if it does."""
    top = (Schema(sender).place(sender), Schema(receiver).place(receiver))
    refused = _refused_pairs(top)
    reasons = list(islice(_reasons(top, refused), limits.SCHEMA_REASONS + 1)) if top in refused else []
    if len(reasons) > limits.SCHEMA_REASONS:
        reasons[-1] = f"and more (only the first {limits.SCHEMA_REASONS} reasons are listed)"
    return reasons


def _refused_pairs(top: Pair) -> set[Pair]:
    refused: set[Pair] = set()
    # For each pair met, the demands that lean on it: their owner, and their choices not yet tried.
    leaning: dict[Pair, list[tuple[Pair, Iterator[Pair]]]] = {top: []}
    unread, newly_refused = [top], []
    comparisons = 0

    def refuse(pair: Pair) -> None:
        refused.add(pair)
        newly_refused.append(pair)

    def lean_on_next(owner: Pair, choices: Iterator[Pair]) -> None:
        nonlocal comparisons
        for choice in choices:
            comparisons += 1
            if comparisons > limits.SCHEMA_COMPARISONS:
                raise TooManyComparisons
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
        # What lies below a pair that is already refused is decided too, since it has reasons of its own.
        for finding in findings(*pair):
            if isinstance(finding, Demand):
                lean_on_next(pair, finding.choices())
            elif pair not in refused:
                refuse(pair)
    return refused


def _reasons(top: Pair, refused: set[Pair]) -> Iterator[str]:
    """Depth first. A place that several fields share is reported under each, but never below itself."""
    given = 0
    trail = [("", top, findings(*top), given)]
    barred = {top}  # on the trail, or known to lead only back to it
    while trail:
        _, pair, remaining, given_before = trail[-1]
        finding = next(remaining, None)
        if finding is None:
            trail.pop()
            if given > given_before:
                barred.remove(pair)
        elif isinstance(finding, Refusal):
            given += 1
            yield _sentence("".join(step for step, *_ in trail), finding)
        elif (first := next(finding.choices())) not in barred and all(each in refused for each in finding.choices()):
            barred.add(first)
            trail.append((finding.step, first, findings(*first), given))


def _sentence(steps: str, refusal: Refusal) -> str:
    if refusal.field is None:
        return f"{steps.removeprefix('.') if steps else 'the value'} {refusal.words}"
    path = f"{steps}.{refusal.field}".removeprefix(".")
    return f'field "{path}" {refusal.words}'
