"""Builds an array that meets the facts of one case. It plans the claims on each item, and then finds the items."""

from collections import deque
from itertools import product
from typing import Any

from meshhub.common import limits
from meshhub.schemas.keywords import identity
from meshhub.schemas.proof.scalars import sizes
from meshhub.schemas.proof.terms import (
    NO_VALUE,
    Claim,
    Claims,
    Facts,
    Found,
    Mode,
    Searching,
    Task,
    assembled,
    unknown,
)


def find_array(facts: Facts, search: Searching) -> Task[Found | None]:
    return _Array(facts, search).find()


class _Array:
    def __init__(self, facts: Facts, search: Searching) -> None:
        self._facts, self._search, self._counts = facts, search, facts["count"]
        self._least, self._most = sizes(facts)
        edges = [stop or start for start, stop, _ in facts["each"]] + [each[0] for each in self._counts]
        self._alike_from: int = max(edges, default=0)  # Items from this index on have the same claims.

    def _claims_at(self, index: int) -> Claims:
        self._search.spend(1 + len(self._facts["each"]) / 40)
        return tuple(claim for start, stop, claim in self._facts["each"] if start <= index < (stop or index + 1))

    def find(self) -> Task[Found | None]:
        facts, twins = self._facts, None
        if self._least > self._most or (facts["unique"] and facts["repeats"]) or (yield self._is_hopeless()):
            return None
        if facts["repeats"]:
            if not (twins := (yield self._twins())):
                return None
            self._least = max(self._least, twins[1] + 1)
        if max([self._least, *(each[2] for each in self._counts)]) > limits.EXAMPLE_ITEMS:
            return unknown("maxItems")
        plan: list[Claims] | None = yield self._plan()
        if plan is None:
            return None
        if twins:
            plan[twins[0]] = plan[twins[1]] = plan[twins[0]] + plan[twins[1]]
        items: list[Found] = []
        for claims in plan:
            earlier = [each.value for each in items if facts["unique"] and each.value is not NO_VALUE]
            item = yield self._search.solve((*claims, self._search.other_than(earlier)))
            items.append(item or unknown("uniqueItems"))
        return assembled([each.value for each in items], items)

    def _is_hopeless(self) -> Task[bool]:
        """Whether no item can meet a `contains`, or there are too few distinct values for `uniqueItems`."""
        places = [self._claims_at(index) for index in range(self._alike_from + 1)]
        for start, claim, least, _ in self._counts:
            is_possible = not least
            for claims in places[start:]:
                is_possible = is_possible or (yield self._search.solve((*claims, claim))) is not None
            if not is_possible:
                return True
        if not self._facts["unique"] or not 1 < self._least <= limits.EXAMPLE_ITEMS:
            return False
        values: dict[Any, Any] = {}
        for claims in places:
            while found := (yield self._search.solve((*claims, self._search.other_than(values.values())))):
                if found.doubt or len(values) + 1 >= self._least:
                    return False
                values[identity(found.value)] = found.value
        return True

    def _twins(self) -> Task[tuple[int, int] | None]:
        """The first two indexes that could hold equal values, which would break `uniqueItems`."""
        indexes = range(int(min(self._alike_from + 2, self._most)))
        for one, other in ((earlier, later) for later in indexes for earlier in range(later)):
            if (yield self._search.solve(self._claims_at(one) + self._claims_at(other))):
                return one, other
        return None

    def _plan(self) -> Task[list[Claims] | None]:
        """The claims on each item of the shortest array that meets every "count" fact, found breadth first."""
        counts, enough = self._counts, max(self._least, self._alike_from)
        first = (0, (0,) * len(counts))
        came_from: dict[Any, Any] = {first: None}
        queue = deque([first])
        while queue:
            length, tallies = queue.popleft()
            here = (min(length, enough), tallies)
            if length >= self._least and all(tally >= each[2] for tally, each in zip(tallies, counts, strict=True)):
                plan = []
                while came_from[here]:
                    here, claims = came_from[here]
                    plan.append(claims)
                return plan[::-1]
            choices = [self._choices(each, length, tally) for each, tally in zip(counts, tallies, strict=True)]
            for choice in product(*choices) if length < self._most else ():
                claims = self._claims_at(length) + tuple(claim for claim, _ in choice if claim)
                there = (min(length + 1, enough), tuple(tally for _, tally in choice))
                if there not in came_from and (yield self._search.solve(claims)):
                    came_from[there] = (here, claims)
                    queue.append((length + 1, there[1]))
        return None

    @staticmethod
    def _choices(count: Any, index: int, tally: int) -> list[tuple[Claim | None, int]]:
        """The ways for the item at `index` to count or not: each is a claim on it, and the resulting tally."""
        start, claim, least, most = count
        if index < start or (most is None and tally >= least):
            return [(None, tally)]
        passed_by = None if most is None else Claim(claim.node, Mode.FAILS)
        return [(passed_by, tally)] if tally == most else [(claim, tally + 1), (passed_by, tally)]
