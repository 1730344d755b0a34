"""Whether a changed pair of schemas refuses something that the earlier pair did not. Messages play no part in it."""

from collections import defaultdict
from typing import Any

from meshhub.analysis.schemas import compare
from meshhub.analysis.schemas.nodes import Schema
from meshhub.analysis.schemas.proof.search import Search
from meshhub.analysis.schemas.proof.terms import OUT_OF_STEPS, Claim, Mode
from meshhub.analysis.schemas.refusals import refusals
from meshhub.analysis.schemas.ways import Refusal, Step


def refuses_more(before: tuple[Any, Any], after: tuple[Any, Any]) -> bool:
    """Each is a sender and a receiver. What cannot be shown to have been refused before counts as more."""
    search = Search()
    (old_sender, old_receiver), (sender, receiver) = (
        (Schema(sent, is_sender=True).top, Schema(accepted, is_sender=False).top) for sent, accepted in (before, after)
    )
    if search.sameness.holds(old_sender, sender):
        if search.sameness.holds(old_receiver, receiver):
            return False
        worked = search.find([Claim(sender, Mode.SENT), Claim(receiver, Mode.FAILS), Claim(old_receiver, Mode.HOLDS)])
        if worked and not worked.doubt:
            return True
    search.renew()
    earlier = defaultdict(list)
    for each in refusals(old_sender, old_receiver, search):
        earlier[_steps(each.way)].append(each)
    search.renew()
    later = list(refusals(sender, receiver, search))
    listed_apart = set(compare(*after).doubts)  # as unchecked, and not as part of the problem
    for each in later:
        steps = _steps(each.way)
        above = (old for length in range(len(steps) + 1) for old in earlier.get(steps[:length], ()))
        if each.reason.rule == OUT_OF_STEPS:
            return True
        if each.reason not in listed_apart and not any(_covers(old, each, search) for old in above):
            return True
    return False


def _steps(way: tuple[Step, ...]) -> tuple[str, ...]:
    return tuple(step for _, step in way)


def _is_same_branch(one: Any, other: Any) -> bool:
    return bool(one is None or one[:2] == other[:2] or (one[2] and other[2]))


def _covers(old: Refusal, new: Refusal, search: Search) -> bool:
    """`old` lies at the place of `new`, or above it."""
    if not all(_is_same_branch(one, other) for (one, _), (other, _) in zip(old.way, new.way, strict=False)):
        return False
    if old.is_doubt and not new.is_doubt:
        return False
    is_here = len(old.way) == len(new.way)
    if old.demand is None:
        kind = new.kind if is_here else "array" if new.way[len(old.way)][1].startswith("[") else "object"
        return old.kind in (None, kind)
    if not is_here or old.kind != new.kind:
        return False
    if old.demand.others and new.demand and old.demand.others == new.demand.others:
        return True  # such as a `$ref` that led to no schema before, and still does not
    refused = new.sent + ((Claim(new.demand, Mode.FAILS),) if new.demand else ())
    escapes = [Claim(old.demand, Mode.HOLDS)]
    escapes += [Claim(node, Mode.HOLDS if mode is Mode.FAILS else Mode.FAILS) for node, mode in old.sent]
    return not any(search.find((*refused, each), new.kind) for each in escapes)
