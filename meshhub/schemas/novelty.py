"""Tells whether a changed pair of schemas rejects a value that the earlier pair did not.

The schemas are compared and not their messages, since one break can be worded in several ways.
"""

import contextlib
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import msgspec

from meshhub.model.federation import Reason
from meshhub.schemas import compare
from meshhub.schemas.allowance import Allowance, OutOfSteps
from meshhub.schemas.nodes import Schema
from meshhub.schemas.proof.search import Search
from meshhub.schemas.proof.terms import OUT_OF_STEPS, Claim, Found, Mode
from meshhub.schemas.refusals import Refusal, Step, refusals
from meshhub.schemas.sameness import Sameness
from meshhub.schemas.verdict import is_example

Schemas = tuple[Any, Any]  # a sender and a receiver


def refuses_more(before: Schemas, after: Schemas) -> bool:
    """Whether `after` rejects anything new. A refusal counts as new unless `before` is shown to have had it too."""
    change = _Change(before, after)
    return change.worked_before() is not None or any(change.further_refusals())


def what_is_new(before: Schemas, after: Schemas) -> tuple[list[Reason], Any]:
    """Returns the new reasons, and an example that was accepted before and is now rejected (or `UNSET`)."""
    change = _Change(before, after)
    worked, example = change.worked_before(), msgspec.UNSET
    if worked and is_example(worked.value, change.sender, change.receiver, change.search):
        example = worked.value
    return list(dict.fromkeys(each.reason for each in change.further_refusals())), example


class _Change:
    def __init__(self, before: Schemas, after: Schemas) -> None:
        allowance = Allowance()
        self.search, self._after = Search(allowance, Sameness(allowance)), after
        (self._old_sender, self._old_receiver), (self.sender, self.receiver) = (
            (Schema(sent, is_sender=True).top, Schema(accepted, is_sender=False).top)
            for sent, accepted in (before, after)
        )
        self._is_same_sender = self._is_same = False
        with contextlib.suppress(OutOfSteps):
            self._is_same_sender = self.search.sameness.holds(self._old_sender, self.sender)
            self._is_same = self._is_same_sender and self.search.sameness.holds(self._old_receiver, self.receiver)

    def worked_before(self) -> Found | None:
        """If the sender is unchanged, a value that the old receiver accepted and the new one rejects."""
        if self._is_same or not self._is_same_sender:
            return None
        refused = [Claim(self.sender, Mode.SENT), Claim(self.receiver, Mode.FAILS)]
        found = self.search.find([*refused, Claim(self._old_receiver, Mode.HOLDS)])
        return found if found and not found.doubt else None

    def further_refusals(self) -> Iterator[Refusal]:
        """Yields the refusals of the new pair that no refusal of the old pair covers."""
        if self._is_same:
            return
        search, earlier = self.search, defaultdict(list)
        search.allowance.renew()
        for each in refusals(self._old_sender, self._old_receiver, search):
            earlier[_steps(each.way)].append(each)
        search.allowance.renew()
        later = list(refusals(self.sender, self.receiver, search))
        listed_apart = set(compare(*self._after).doubts)  # These are reported separately, as unchecked.
        for each in later:
            steps = _steps(each.way)
            above = (old for length in range(len(steps) + 1) for old in earlier.get(steps[:length], ()))
            if each.reason.rule == OUT_OF_STEPS or (
                each.reason not in listed_apart and not any(_covers(old, each, search) for old in above)
            ):
                yield each


def _steps(way: tuple[Step, ...]) -> tuple[str, ...]:
    return tuple(step for _, step in way)


def _is_same_branch(one: Any, other: Any) -> bool:
    return bool(one is None or one[:2] == other[:2] or (one[2] and other[2]))


def _covers(old: Refusal, new: Refusal, search: Search) -> bool:
    """Whether `old` already rejected every value that `new` rejects. `old` is at the same path, or a shorter one."""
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
        return True  # For example, a `$ref` that was unresolved before and still is.
    refused = new.sent + ((Claim(new.demand, Mode.FAILS),) if new.demand else ())
    escapes = [Claim(old.demand, Mode.HOLDS)]
    escapes += [Claim(node, Mode.HOLDS if mode is Mode.FAILS else Mode.FAILS) for node, mode in old.sent]
    return not any(search.find((*refused, each), new.kind) for each in escapes)
