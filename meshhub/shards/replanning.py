"""Plans a hub's shards from its last plan, so that only new rows and the shards that they touch are cut again.

A shard that is kept keeps its cache key too. Any cut gives the same results, so it does not matter that a plan depends
on the order in which the files came.
"""

from collections.abc import Mapping, Sequence

import msgspec

from meshhub.common.fingerprint import release
from meshhub.shards.parts import NumberedPart
from meshhub.shards.plan import Shard, is_light, whole_shard
from meshhub.shards.regrouping import cut_into_shards, stored_parts_touched_by, touched_by
from meshhub.shards.resolver import Resolver

_MOST_REMEMBERED = 16  # The cache keeps this many plans. A new plan replaces the one that it was derived from.


class _Plan(msgspec.Struct):
    """How a hub was cut. A stored shard that needed no cutting is among `identities`, but not among `shards`."""

    identities: dict[int, bytes] = {}  # The identity of each part of the hub, by its number.
    shards: list[Shard] = []
    weights: list[int] = []

    def intact(self, parts: Mapping[int, NumberedPart]) -> list[Shard]:
        """The shards of which every part is among these. There are none if a number now stands for another part."""
        if any(self.identities.get(number, part.identity) != part.identity for number, part in parts.items()):
            return []
        return [each for each in self.shards if each.parts.keys() <= parts.keys()]


def current_plan(resolver: Resolver, most_weight: int) -> list[Shard]:
    """The shards of the resolver's parts, oldest first."""
    settled, loose = _split(sorted(resolver.parts.values(), key=lambda each: each.number))
    shards = _shards_of_loose(settled, loose, resolver, most_weight) if loose else []
    recut = {part for each in shards for part in each.parts}
    untouched = [whole_shard(each) for each in settled if each.number not in recut]
    return sorted([*untouched, *shards], key=lambda each: each.first_us)


def _split(parts: Sequence[NumberedPart]) -> tuple[list[NumberedPart], list[NumberedPart]]:
    """Divides the parts into those that need no planning and those that do.

    The first are the shards of the largest history, which are known to share no id with each other.
    """
    histories = [each.stored.history for each in parts if each.stored]
    largest = max(histories, key=lambda each: (len(each.manifest.shards), each.name), default=None)
    settled = {each.number: each for each in parts if each.stored and each.stored.history is largest}
    return list(settled.values()), [each for each in parts if each.number not in settled]


def _shards_of_loose(
    settled: Sequence[NumberedPart], loose: Sequence[NumberedPart], resolver: Resolver, most_weight: int
) -> list[Shard]:
    """The shards of the `loose` parts, and of the `settled` ones that share a key with them."""
    question = msgspec.msgpack.encode([release(), "plans", most_weight])
    remembered = resolver.pool.recall(question)
    plans = msgspec.msgpack.decode(remembered, type=list[_Plan]) if remembered else []
    identities = {number: part.identity for number, part in resolver.parts.items()}
    if same := next((each for each in plans if each.identities == identities), None):
        return same.shards

    touched = stored_parts_touched_by(loose, settled, resolver)
    parts = {each.number: each for each in (*loose, *(it for it in settled if it.number in touched))}
    earlier = max([_Plan(), *plans], key=lambda each: len(each.intact(parts)))
    plan = _Plan(identities, *_recut(earlier, parts, resolver, most_weight))
    others = [each for each in plans if each is not earlier]
    resolver.pool.remember(question, msgspec.msgpack.encode([plan, *others][:_MOST_REMEMBERED]))
    return plan.shards


def _recut(
    earlier: _Plan, parts: Mapping[int, NumberedPart], resolver: Resolver, most_weight: int
) -> tuple[list[Shard], list[int]]:
    """Keeps those shards of the earlier plan that need no change, and cuts all other rows. Gives the weights too."""
    weight_of = {each.first_us: weight for each, weight in zip(earlier.shards, earlier.weights, strict=True)}
    known = {number for each in earlier.shards for number in each.parts}
    new = [each for each in parts.values() if each.number not in known]
    # A light shard is cut again along with the new rows, so that many small files do not leave as many shards.
    kept = [each for each in earlier.intact(parts) if not is_light(weight_of[each.first_us], most_weight)]
    in_the_way = touched_by(new, kept, resolver)
    while True:
        kept = [each for each in kept if each not in in_the_way]
        reopened = [each for each in earlier.shards if each not in kept]
        numbers = {each.number for each in new} | {number for each in reopened for number in each.parts}
        to_cut = [each for each in parts.values() if each.number in numbers]
        shards, weights, in_the_way = cut_into_shards(to_cut, resolver, most_weight, kept, reopened)
        if not in_the_way:
            return [*kept, *shards], [*(weight_of[each.first_us] for each in kept), *weights]
