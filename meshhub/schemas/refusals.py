"""Finds where and why a receiver rejects what a sender allows, by asking the search about each field and keyword."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from meshhub.common import limits
from meshhub.model.federation import Reason
from meshhub.schemas.allowance import OutOfSteps
from meshhub.schemas.branches import UNIONS, Branch, field_of, item_of, receiver_parts, sender_branches
from meshhub.schemas.keywords import KINDS
from meshhub.schemas.nodes import Node
from meshhub.schemas.outcome import reason_at
from meshhub.schemas.proof.objects import only_fields
from meshhub.schemas.proof.search import Search
from meshhub.schemas.proof.terms import OUT_OF_STEPS, Claim, Claims, Found, Mode
from meshhub.schemas.wording import doubt_words, refusal_words, type_words

# One step of a path into a value. A step down is `(None, text)`, with a text such as `.field`, `[]`, `[0]` or
# `!missing field`. A step into a branch of the sender's union is `((name, number, is_only_branch), "")`, where `number`
# counts the earlier branches of the same name.
Step = tuple[Any, str]


class Refusal(NamedTuple):
    """One reason for a break, and the set of values that it is about.

    Those are the values of `kind` at the path `way` that meet the claims `sent` and fail the schema `demand`. Without a
    `demand`, all of them are rejected.
    """

    way: tuple[Step, ...]
    kind: str | None
    reason: Reason
    is_doubt: bool = False
    sent: Claims = ()
    demand: Node | None = None


class _Position(NamedTuple):
    """A path into a value, with the sender's and the receiver's subschema for the value at its end."""

    way: tuple[Step, ...]
    sender: Node
    receiver: Node


def reason_on(way: tuple[Step, ...], rule: str, words: str, field: str | None = None) -> Reason:
    return reason_at("".join(step for _, step in way), rule, words, field)


def refusals(sender: Node, receiver: Node, search: Search) -> Iterator[Refusal]:
    """Yields every refusal, depth first.

    A subschema that several fields share is reported under each of them, until the message would be full. A recursive
    one is not entered again below itself.
    """
    inspector, seen, repeats = _Inspector(search), set(), 0
    trail: dict[Any, Iterator[Refusal | _Position]] = {None: iter([_Position((), sender, receiver)])}
    while trail:
        try:
            search.spend(5)
            each = next(trail[next(reversed(trail))], None)
        except OutOfSteps:
            each = Refusal((), None, reason_at("", OUT_OF_STEPS, doubt_words(OUT_OF_STEPS)), is_doubt=True)
        if each is None:
            trail.popitem()
        elif isinstance(each, Refusal):
            yield each
            if each.reason.rule == OUT_OF_STEPS:
                return
        elif (pair := (_restricting_nodes(each.sender), _restricting_nodes(each.receiver))) not in trail:
            repeats += pair in seen
            if pair not in seen or repeats <= limits.SCHEMA_REASONS:
                seen.add(pair)
                trail[pair] = inspector.at(each)


def _restricting_nodes(node: Node) -> frozenset[Node]:
    return frozenset(each for each in node.conjuncts if each.others or each.keywords.keys() - {"$ref", "allOf"})


# For each keyword, the others that complete its meaning and must be checked together with it.
_COMPANIONS = {
    "if": ("then", "else"),
    "contains": ("minContains", "maxContains"),
    "items": ("prefixItems",),
    "additionalProperties": ("properties", "patternProperties"),
}
_NO_RULE_ALONE = {"$ref", "allOf", *UNIONS, "then", "else", "minContains", "maxContains"}
_ABOUT_FIELDS_OR_ITEMS = {"properties", "required", "additionalProperties", "patternProperties", "prefixItems", "items"}
_SIZES = ("minItems", "maxItems", "minProperties", "maxProperties", "uniqueItems")
# Up to this many fields, each field's refusal is confirmed against its whole object. That is quadratic in the fields.
_FEW_FIELDS = 50


class _Inspector:
    """Examines one position of the two schemas at a time."""

    def __init__(self, search: Search) -> None:
        self._search = search

    def _refused(self, sent: Claims, demand: Node, kind: str | None = None) -> Found | None:
        return self._search.find((*sent, Claim(demand, Mode.FAILS)), kind)

    def at(self, position: _Position) -> Iterator[Refusal | _Position]:
        """Yields the refusals at `position`, and the positions directly below it that hold more."""
        way, sender, receiver = position
        whole = (Claim(sender, Mode.SENT),)
        for kind in sender.kinds:
            if not self._refused(whole, receiver, kind):
                continue
            if kind not in ("object", "array"):
                # For a scalar, every refusal gets the whole receiver as its demand. Then a change that rejects the same
                # values by another keyword does not count as a new break.
                found = self._of_branch(position, kind, Branch([], whole, {}))
                yield from (each._replace(demand=receiver) if isinstance(each, Refusal) else each for each in found)
                continue
            branches = list(sender_branches(sender, receiver, kind, self._search))
            earlier: Counter[Any] = Counter()
            for branch in branches:
                taken = (branch.name, earlier[branch.name], len(branches) == 1)
                earlier[branch.name] += 1
                if self._refused(branch.claims, receiver, kind):
                    yield from self._of_branch(position._replace(way=(*way, (taken, ""))), kind, branch)

    def _of_branch(self, position: _Position, kind: str, branch: Branch) -> Iterator[Refusal | _Position]:
        way, sent = position.way, branch.claims
        nodes, unions = receiver_parts(position.receiver, kind, branch.tags)
        self._search.spend(
            5 + len(way) / 100 + len(nodes) + sum(len(node.keywords[name]) for node, name, _ in unions) / 5
        )
        is_listed = not branch.nodes or any(each.values is not None for each in branch.nodes)
        shut = [(node, name) for node, name, has_any in unions if not has_any]
        shut += [(node, "type") for node in nodes if not node.only("type").may_be(kind)]
        shut += [(node, "const" if "const" in node.keywords else "enum") for node in nodes if not node.may_be(kind)]
        for node, name in shut[:1]:
            rule = "false" if node.written is False else name
            reason = reason_on(
                way, rule, self._type_words(position, node) if name == "type" else refusal_words(name, node)
            )
            yield Refusal(way, kind, reason, False, sent, position.receiver if is_listed else None)
        if shut:
            return
        rules = [
            (node, name) for node in nodes for name in (*node.keywords, *node.others) if name not in _NO_RULE_ALONE
        ]
        rules += [(node, name) for node, name, _ in unions] + [
            (node, "$ref") for node in nodes if "$ref" in node.others
        ]
        for node, name in rules:
            if is_listed or name not in _ABOUT_FIELDS_OR_ITEMS or name in node.others:
                yield from self._of_keyword(way, kind, sent, node, name)
        if not is_listed:
            yield from (self._fields if kind == "object" else self._items)(position, branch, nodes)

    def _type_words(self, position: _Position, node: Node) -> str:
        sent = [kind for kind in KINDS if self._search.find([Claim(position.sender, Mode.SENT)], kind)]
        refused = [kind for kind in sent if not node.only("type").may_be(kind)]
        return type_words(["of any type"] if len(sent) == len(KINDS) else refused, node)

    def _of_keyword(self, way: tuple[Step, ...], kind: str, sent: Claims, node: Node, name: str) -> Iterator[Refusal]:
        beside = {each: node.keywords[each] for each in _COMPANIONS.get(name, ()) if each in node.keywords}
        if name in node.others:
            demand = node.only(name)
        elif name.startswith("unevaluated"):  # It is at fault if the node fails and its other keywords hold.
            demand = node
            sent = (*sent, Claim(node.only(*(each for each in node.keywords if each != name)), Mode.HOLDS))
        elif name in ("items", "additionalProperties"):  # The companions only select the items or fields.
            emptied = {k: [True] * len(v) if isinstance(v, list) else dict.fromkeys(v, True) for k, v in beside.items()}
            demand = node.schema.node(emptied | {name: node.keywords[name]})
        else:
            demand = node.only(name, *beside)
        if found := self._refused(sent, demand, kind):
            if doubt := found.doubt:
                reason = reason_on(way, doubt, doubt_words(doubt))
            else:
                reason = reason_on(way, name, type_words([kind], node) if name == "type" else refusal_words(name, node))
            sizes = tuple(Claim(each.node.only(*_SIZES), each.mode) for each in sent)
            yield Refusal(way, kind, reason, bool(doubt), sizes if name in _SIZES else sent, demand)

    def _fields(self, position: _Position, branch: Branch, nodes: list[Node]) -> Iterator[Refusal | _Position]:
        way, ours, theirs = position.way, position.sender.schema, position.receiver.schema
        promised, demanded = (
            dict.fromkeys(name for node in each for name in node.keywords.get("required", ()))
            for each in (branch.nodes, nodes)
        )
        named = {name: None for node in branch.nodes for name in node.properties} | promised
        only = only_fields(branch.claims)
        names = named | {name: None for node in nodes for name in node.properties if only is None or name in only}

        def is_refused(demand: dict[str, Any]) -> bool:
            return len(names) > _FEW_FIELDS or bool(self._refused(branch.claims, theirs.node(demand), "object"))

        for name in demanded:
            if name not in promised and is_refused({"required": [name]}):
                omission = "may leave it out" if name in named or only is None else "does not send it"
                reason = reason_on(way, "required", f"is now required; the sender {omission}", name)
                yield Refusal((*way, (None, f"!{name}")), None, reason)
        patterns = sum(len(node.keywords.get("patternProperties", ())) for node in (*branch.nodes, *nodes))
        for name in names:
            self._search.spend(3 + (len(branch.nodes) + len(nodes)) / 4 + 2 * patterns)
            sent, accepted = ours.together(field_of(branch.nodes, name)), theirs.together(field_of(nodes, name))
            below = (*way, (None, f".{name}"))
            if self._refused((Claim(sent, Mode.SENT),), accepted) and is_refused(
                {"properties": {name: accepted.written}}
            ):
                if accepted.written is False and not any(name in node.properties for node in nodes):
                    yield Refusal(below, None, reason_on(way, "additionalProperties", "is no longer accepted", name))
                else:
                    yield _Position(below, sent, accepted)
        yield from self._other_fields(position, branch, nodes, names)

    def _other_fields(
        self, position: _Position, branch: Branch, nodes: list[Node], names: Any
    ) -> Iterator[Refusal | _Position]:
        way, ours, theirs = position.way, position.sender.schema, position.receiver.schema
        is_patterned = any("patternProperties" in node.keywords for node in (*branch.nodes, *nodes))
        sent, accepted = (
            schema.together([node.one("additionalProperties") for node in each])
            for schema, each in ((ours, branch.nodes), (theirs, nodes))
        )
        if is_patterned or accepted.written is False:
            for node in nodes:
                for name in (name for name in ("patternProperties", "additionalProperties") if name in node.keywords):
                    rest = dict.fromkeys(names, True) | node.keywords.get("properties", {})
                    widened = theirs.node(node.only("patternProperties", name).keywords | {"properties": rest})
                    yield from self._of_keyword(way, "object", branch.claims, widened, name)
        elif not accepted.is_anything:
            demand = {"properties": dict.fromkeys(names, True), "additionalProperties": accepted.written}
            if self._refused(branch.claims, theirs.node(demand), "object"):
                yield _Position((*way, (None, ".*")), sent, accepted)

    def _items(self, position: _Position, branch: Branch, nodes: list[Node]) -> Iterator[_Position]:
        ours, theirs = position.sender.schema, position.receiver.schema
        listed = max(len(node.keywords.get("prefixItems", ())) for node in (*branch.nodes, *nodes))
        for index in range(listed + 1):
            sent, accepted = ours.together(item_of(branch.nodes, index)), theirs.together(item_of(nodes, index))
            if not self._refused((Claim(sent, Mode.SENT),), accepted):
                continue
            before = [True] * index
            is_rest = index == listed
            demand = (
                {"prefixItems": before, "items": accepted.written}
                if is_rest
                else {"prefixItems": [*before, accepted.written]}
            )
            if self._refused(branch.claims, theirs.node(demand), "array"):
                yield _Position((*position.way, (None, "[]" if is_rest else f"[{index}]")), sent, accepted)
