"""Turns the search's result into a verdict.

"Compatible" needs a proof. "Broken" needs an example that the validator confirms, or the objection of a basic rule that
the search cannot refute. Anything else is unchecked.
"""

from collections.abc import Iterator
from typing import Any

import msgspec

from meshhub.common import limits
from meshhub.model.federation import Reason
from meshhub.schemas.basic.comparison import BasicRules, Objection
from meshhub.schemas.basic.rules import Pair
from meshhub.schemas.nodes import Node
from meshhub.schemas.outcome import Comparison, message_of, reason_at
from meshhub.schemas.proof.search import Search
from meshhub.schemas.proof.terms import NO_VALUE, Claim, Mode
from meshhub.schemas.refusals import refusals
from meshhub.schemas.wording import doubt_words

_BASIC_RULES = {
    "anyOf", "oneOf", "type", "enum", "const", "minLength", "minimum", "minItems", "maxLength", "maximum", "maxItems",
    "pattern", "required", "additionalProperties", "false",
}  # fmt: skip


def judge(sender: Node, receiver: Node, search: Search) -> Comparison:
    found = search.find([Claim(sender, Mode.SENT), Claim(receiver, Mode.FAILS)])
    if found is None:
        return Comparison()
    is_confirmed = _tells_apart(found.value, sender, receiver, search)
    search.allowance.release_the_rest()
    rules = BasicRules(sender.written, receiver.written)
    objections = list(_unrefuted(rules, sender, receiver, search))
    basic = list(map(_reason_of, objections))
    said = {(each.path, each.rule) for each in basic}
    unions = tuple({each.union_at.removeprefix(".") for each in objections if each.union_at is not None})
    said |= {(path, name) for path in unions for name in ("anyOf", "oneOf")}
    lost = {each.path for each in basic if each.rule == "$ref"}
    further = [
        each
        for each in refusals(sender, receiver, search)
        if (each.reason.path, each.reason.rule) not in said and each.reason.path not in lost
    ]
    doubts = list(dict.fromkeys(each.reason for each in further if each.is_doubt))
    if not (is_confirmed or basic):
        keyword = found.doubt or "depth"
        return Comparison(doubts=doubts or [reason_at("", keyword, doubt_words(keyword))])
    new = list(dict.fromkeys(each.reason for each in further if not each.is_doubt))
    if not (basic or new):
        new = [reason_at("", "schema", "may be something that is not accepted")]
    # For a union, the basic rules report on its first branch. A reason of theirs that is found in a better matching
    # branch is listed too, but is kept out of the message, which users' acceptances may quote.
    worded = [each for each in new if not (each.rule in _BASIC_RULES and each.path.startswith(unions))]
    return Comparison(
        reasons=basic + new,
        doubts=doubts,
        message=message_of(basic + worded),
        first_message=message_of(map(_reason_of, rules.objections())),
        example=found.value if is_confirmed and _is_small(found.value) else msgspec.UNSET,
    )


def is_example(value: Any, sender: Node, receiver: Node, search: Search) -> bool:
    """Whether the validator confirms that the sender allows `value` and the receiver rejects it, and it is small."""
    return _tells_apart(value, sender, receiver, search) and _is_small(value)


def _tells_apart(value: Any, sender: Node, receiver: Node, search: Search) -> bool:
    if value is NO_VALUE:
        return False
    return (search.validator(sender).answer(value)[0], search.validator(receiver).answer(value)[0]) == (True, False)


def _is_small(value: Any) -> bool:
    level = [value]
    for _ in range(limits.SCHEMA_DEPTH):
        holders = (each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list))
        level = [each for held in holders for each in held]
    return not level and len(msgspec.json.encode(value)) <= limits.EXAMPLE_BYTES


def _reason_of(objection: Objection) -> Reason:
    refusal = objection.refusal
    return reason_at(objection.steps, refusal.rule, refusal.words, refusal.field)


def _unrefuted(rules: BasicRules, sender: Node, receiver: Node, search: Search) -> Iterator[Objection]:
    """Yields the objections of the basic rules, except those that the search proves wrong."""

    def is_kept(pairs: list[Pair], demand: Any) -> bool:
        sent = [Claim(sender.schema.node(place.written), Mode.SENT) for place, _ in pairs]
        return search.find([*sent, Claim(receiver.schema.node(demand), Mode.FAILS)]) is None

    def is_wrong(pairs: list[Pair]) -> bool:
        accepted = pairs[-1][1]
        return accepted.lost_ref is None and is_kept(pairs, accepted.written)

    mistyped = None  # After a wrong type, the other objections to the same value are kept without a check.
    for number, each in enumerate(rules.objections(is_wrong)):
        if number > limits.SCHEMA_REASONS and search.allowance.is_spent:
            return  # The message is full, and a doubt will say that the comparison was cut short.
        if each.pairs is mistyped or not is_kept(each.pairs, each.refusal.demand):
            mistyped = each.pairs if each.refusal.rule == "type" else mistyped
            yield each
