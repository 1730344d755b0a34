"""The basic rules: what one subschema of the receiver demands of the sender's, in the order of their messages."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from meshhub.schemas.basic.subschemas import Subschema
from meshhub.schemas.javascript import json_text, number_text

Pair = tuple[Subschema, Subschema]  # the sender's, the receiver's

_TYPES_BOUND_BY = {
    **dict.fromkeys(("minLength", "maxLength"), ("string",)),
    **dict.fromkeys(("minimum", "maximum"), ("number", "integer")),
    **dict.fromkeys(("minItems", "maxItems"), ("array",)),
}


class Refusal(NamedTuple):
    """A rule's objection to a value, or to its `field`. `words` is the message without that subject.

    `demand` is a schema that requires only what the message says is not met, so that the search can check the
    objection.
    """

    words: str
    rule: str
    demand: Any
    field: str | None = None


class Demand(NamedTuple):
    """One of `receivers` must accept `sender`. `step` is the way down: `.name`, `[]`, or empty for a branch."""

    step: str
    sender: Subschema
    receivers: list[Subschema]

    def choices(self) -> Iterator[Pair]:
        """Yields the pairs lazily, since two wide unions have far more pairs than are ever tried."""
        return ((self.sender, receiver) for receiver in self.receivers)


def findings(sender: Subschema, receiver: Subschema) -> Iterator[Refusal | Demand]:
    if sender.allows_nothing or receiver.allows_everything:
        return
    if sender.union:
        yield from (Demand("", branch, [receiver]) for branch in sender.branches)
    elif receiver.union:
        yield Demand("", sender, receiver.branches)
    elif receiver.allows_nothing:
        yield Refusal("is no longer accepted", "false", False)
    elif lost := [ref for ref in (sender.lost_ref, receiver.lost_ref) if ref is not None]:
        yield Refusal(f"has no schema to compare ($ref {json_text(lost[0])} leads to none)", "$ref", False)
    else:
        yield from _keyword_findings(sender, receiver)


def _keyword_findings(sender: Subschema, receiver: Subschema) -> Iterator[Refusal | Demand]:
    wrong_type = list(_types(sender, receiver))

    def concerns(*types: str) -> bool:
        """Whether the sender may send one of `types`. If it only sends `null`, no rule on strings applies."""
        return bool(wrong_type) or not sender.types or any(each in sender.types for each in types)

    yield from wrong_type
    yield from _values(sender, receiver)
    for name, bound in receiver.bounds.items():
        is_lower, promised = name.startswith("min"), sender.bounds.get(name)
        is_kept = promised is not None and (promised >= bound if is_lower else promised <= bound)
        if not is_kept and concerns(*_TYPES_BOUND_BY[name]):
            yield Refusal(
                f"must now be at {'least' if is_lower else 'most'} {number_text(bound)} ({name})", name, {name: bound}
            )
    if receiver.pattern and receiver.pattern != sender.pattern and concerns("string"):
        yield Refusal(f"must now match {receiver.pattern}", "pattern", {"pattern": receiver.pattern})
    if "object" in receiver.types and concerns("object"):
        yield from _fields(sender, receiver)
    if sender.items and receiver.items:
        yield Demand("[]", sender.items, [receiver.items])


def _types(sender: Subschema, receiver: Subschema) -> Iterator[Refusal]:
    accepted = {*receiver.types, "integer"} if "number" in receiver.types else set(receiver.types)
    refused = [each for each in sender.types if each not in accepted] if sender.types else ["of any type"]
    if accepted and refused:
        words = f"may be {' | '.join(refused)}; only {' | '.join(receiver.types)} is accepted"
        yield Refusal(words, "type", {"type": receiver.types})


def _values(sender: Subschema, receiver: Subschema) -> Iterator[Refusal]:
    if receiver.values is None:
        return
    rule = "const" if "const" in receiver.keywords else "enum"
    demand = {rule: receiver.keywords[rule]}
    if sender.values is None:
        yield Refusal(f"may be any value; only {json_text(list(receiver.values.values()))} is accepted", rule, demand)
    elif refused := [value for text, value in sender.values.items() if text not in receiver.values]:
        yield Refusal(f"may be {json_text(refused)}, which is not accepted", rule, demand)


def _fields(sender: Subschema, receiver: Subschema) -> Iterator[Refusal | Demand]:
    for name in receiver.required:
        if name not in sender.required:
            omission = "may leave it out" if name in sender.properties else "does not send it"
            yield Refusal(f"is now required; the sender {omission}", "required", {"required": [name]}, name)
    for name, sent in sender.properties.items():
        if name in receiver.properties:
            yield Demand(f".{name}", sent, [receiver.properties[name]])
        elif receiver.is_closed:
            yield Refusal("is no longer accepted", "additionalProperties", {"properties": {name: False}}, name)
