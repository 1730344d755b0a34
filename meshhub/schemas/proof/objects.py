"""Builds an object that meets the facts of one case.

This module applies the prover's one convention: a sender that lists `properties`, and says nothing of other fields,
sends only the fields that it names.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import chain, product
from typing import Any

from meshhub.common import limits
from meshhub.schemas.nodes import IN_PLACE, LISTING, Node
from meshhub.schemas.proof.scalars import sizes
from meshhub.schemas.proof.terms import Claim, Claims, Facts, Fields, Found, Mode, Searching, Task, assembled, unknown
from meshhub.schemas.validator import fits_pattern

_Chosen = dict[str, Claims]  # The fields that the object will have, each with the extra claims on its value.
_OPENING = ("additionalProperties", "unevaluatedProperties")
_NAMING = ("properties", "required", "dependentRequired", "dependentSchemas")
ABOUT_FIELDS = (*_NAMING, *_OPENING, "patternProperties", "minProperties")  # The keywords read from an "object" fact.
_LIMITING = ("propertyNames", "maxProperties")
_ABOUT_UNNAMED_FIELDS = {*_OPENING, *_LIMITING, *LISTING, "patternProperties", "minProperties"}
_APPLYING = {*IN_PLACE, "not"}
_MOST_NODES = 200  # A rule with more nodes is assumed to add any field.


class _Undecided(Exception):
    """The search cannot go on. The argument is the keyword that is in the way."""


def only_fields(claims: Iterable[Claim]) -> set[str] | None:
    """The only fields that the sender's object may have under the convention, or `None` if it may have any."""
    own = [claim for claim in claims if claim.node.schema.is_sender and claim.mode is not Mode.FAILS]
    stated = [claim.node.keywords for claim in own]
    if not any(claim.mode is Mode.SENT and "properties" in claim.node.keywords for claim in own):
        return None
    if any(
        "patternProperties" in each or any(each.get(name, False) is not False for name in _OPENING) for each in stated
    ):
        return None
    names = _named_in(stated)
    return None if any(each.get("minProperties", 0) > len(names) for each in stated) else names


def _named_in(stated: Iterable[dict[str, Any]]) -> set[str]:
    names: set[str] = set()
    for keywords in stated:
        names.update(*(keywords.get(name, ()) for name in _NAMING), *keywords.get("dependentRequired", {}).values())
    return names


def fields_added_by(rule: Node) -> set[str] | None:
    """The fields that a sender's union or condition could add to an object, or `None` if it could add any."""
    found = [(rule, False)]
    for node, may_fail in found:
        # A keyword that only limits the fields adds none where it holds, but an object may need one more to fail it.
        limiting = {*_LIMITING, *(name for name in _OPENING if node.keywords.get(name) is False)}
        doubtful = node.keywords.keys() & _ABOUT_UNNAMED_FIELDS
        if node.others or len(found) > _MOST_NODES or (doubtful if may_fail else doubtful - limiting):
            return None
        for way, child in node.children():
            if (keyword := way if isinstance(way, str) else way[0]) in _APPLYING:
                found.append((child, may_fail or keyword in ("if", "not", "oneOf")))
    return _named_in(each.keywords for each, _ in found)


def find_object(facts: Facts, search: Searching) -> Task[Found | None]:
    try:
        return (yield from _Object(facts, search).find())
    except _Undecided as error:
        return unknown(error.args[0])


class _Object:
    def __init__(self, facts: Facts, search: Searching) -> None:
        self._facts, self._search = facts, search
        self._least, self._most = sizes(facts)
        search.spend(2 + len(facts["object"]) / 2)
        self._absent = set(facts["absent"])
        self._has_guessed = False

    @cached_property
    def _only(self) -> set[str] | None:
        """The only fields that the sender may send, or `None` if it may send any.

        An "unsettled" fact holds the fields that one of the sender's unions or conditions could still add.
        """
        facts = self._facts
        named = None if None in facts["unsettled"] else only_fields(facts["object"])
        only = None if named is None else named.union(*facts["unsettled"])
        self._search.spend(len(only or ()) / 40)
        return only

    def _may_add(self, name: str, asker: Node) -> bool:
        return name not in self._absent and (self._only is None or asker.schema.is_sender or name in self._only)

    def find(self) -> Task[Found | None]:
        facts = self._facts
        # An object has one case for each field, and most end at the next two checks. These read no other field, which
        # keeps the work linear in the number of fields.
        if any(self._absent & each.node.required for each in facts["object"]):
            return None
        extra: dict[str, Claims] = defaultdict(tuple)
        for name, claim in facts["field"]:
            extra[name] += (claim,)
        for name, claims in extra.items():
            if not (yield from self._value(name, claims)):
                return None
        required = [(name, each.node) for each in facts["object"] for name in each.node.keywords.get("required", ())]
        present = required + facts["present"]
        self._search.spend(len(present) / 8)
        if self._least > self._most or not all(self._may_add(name, asker) for name, asker in present):
            return None
        chosen = {name: extra[name] for name, _ in present}
        for wanted in facts["some"] if len(facts["some"]) > 1 else ():
            if not (yield from self._with_some(chosen, [wanted])):
                return None
        self._has_guessed = False
        found = yield from self._with_some(chosen, facts["some"])
        return unknown("propertyNames") if not found and self._has_guessed else found

    def _is_among(self, name: str, fields: Fields) -> bool:
        if name in fields.names:
            return False
        self._search.spend(2 * len(fields.patterns) + 2 * (fields.pattern is not None))
        wanted = True if fields.pattern is None else fits_pattern(fields.pattern, name)
        unwanted = [fits_pattern(each, name) for each in fields.patterns]
        if wanted is None or None in unwanted:
            raise _Undecided("patternProperties")
        return wanted and not any(unwanted)

    def _value(self, name: str, extra: Claims, of_name: Claims = ()) -> Task[Found | None]:
        """Finds a value for the field `name`. Returns `None` if the name or every value is ruled out."""
        facts, search = self._facts, self._search
        naming = Found(name)
        if of_name := (*of_name, *facts["names"]):
            just_it = Claim(search.other_than([name]).node, Mode.HOLDS)
            if not (naming := (yield search.solve((*of_name, just_it), "string"))):
                return None
        search.spend(1 + len(facts["object"]) / 30 + len(facts["every"]) / 4)
        claims = [Claim(node.properties[name], mode) for node, mode in facts["object"] if name in node.properties]
        claims += [claim for fields, claim in facts["every"] if self._is_among(name, fields)]
        found: Found | None = yield search.solve((*claims, *extra))
        return found and found._replace(doubt=found.doubt or naming.doubt)

    def _names_in_use(self, chosen: _Chosen) -> list[str]:
        groups = [fields.names for fields, *_ in self._facts["every"] + self._facts["some"]]
        listed = (each.node.properties for each in self._facts["object"])
        names = [*chosen, *chain(*listed, sorted(self._only or ()), *map(sorted, groups), self._facts["absent"])]
        self._search.spend(len(names) / 20)
        return list(dict.fromkeys(names))

    def _with_some(self, chosen: _Chosen, wanted: list[Any]) -> Task[Found | None]:
        """Meets the "some" facts in `wanted`, each of which requires that some field of a certain sort exists.

        For the first of them, every known field is tried, and then a field with a new name.
        """
        if len(chosen) > self._most:
            return None
        if not wanted:
            return (yield from self._filled(chosen))
        (fields, name_claim, value_claim, asker), *rest = wanted
        of_name, of_value = ((claim,) if claim else () for claim in (name_claim, value_claim))
        known, guess = self._names_in_use(chosen), None
        for name in known:
            self._search.spend(1)
            claims = chosen.get(name, ()) + of_value
            is_fit = self._may_add(name, asker) and self._is_among(name, fields)
            if is_fit and (yield from self._value(name, claims, of_name)):
                found = yield from self._with_some(chosen | {name: claims}, rest)
                if found and not found.doubt:
                    return found
                guess = guess or found
        if guess or not (self._only is None or asker.schema.is_sender):
            return guess
        if (new := (yield from self._new_name(known, fields, of_name, of_value))) is None:
            return None
        self._has_guessed |= bool(rest)  # Another new name might have met the remaining facts as well.
        return (yield from self._with_some(chosen | {new: of_value}, rest))

    def _new_name(self, known: list[str], within: Fields, of_name: Claims, of_value: Claims) -> Task[str | None]:
        """Invents a field name. Only the patterns that it matches matter, so each combination is tried."""
        facts, search = self._facts, self._search
        groups = [within, *(fields for fields, _ in facts["every"])]
        # The claims on all such fields may already rule a new one out, as when both schemas have the same pattern.
        sure = (
            claim
            for fields, claim in facts["every"]
            if fields.pattern in (None, within.pattern) and set(fields.patterns) <= set(within.patterns)
        )
        if not (yield search.solve((*sure, *of_value))):
            return None
        patterns = list(dict.fromkeys(p for each in groups for p in (each.pattern, *each.patterns) if p is not None))
        for modes in product((Mode.FAILS, Mode.HOLDS), repeat=len(patterns)):
            search.spend(2 + len(patterns) / 3 + len(known) / 10)
            fitted = {None, *(pattern for pattern, mode in zip(patterns, modes, strict=True) if mode is Mode.HOLDS)}
            is_in = [each.pattern in fitted and fitted.isdisjoint(each.patterns) for each in groups]
            claims = [claim for (_, claim), applies in zip(facts["every"], is_in[1:], strict=True) if applies]
            if is_in[0] and (yield search.solve((*claims, *of_value))):
                naming = (*of_name, *facts["names"], *map(search.matching, patterns, modes))
                for taken in ([*known, ""], known):  # an empty name reads badly in an example
                    if found := (yield search.solve((*naming, search.other_than(taken)), "string")):
                        if found.doubt:
                            raise _Undecided(found.doubt)
                        return str(found.value)
        return None

    def _filled(self, chosen: _Chosen) -> Task[Found | None]:
        """Finds a value for each chosen field, and adds fields until `minProperties` is met."""
        values: dict[str, Found] = {}
        for name, claims in chosen.items():
            if not (found := (yield from self._value(name, claims))):
                return None
            values[name] = found
        if len(values) < self._least:
            if self._only is None and self._least > limits.EXAMPLE_ITEMS:
                return unknown("maxProperties")
            asker = max(self._facts["least"], key=lambda each: (each[0], each[1].schema.is_sender))[1]
            known = self._names_in_use(chosen)
            for name in known:
                is_wanted = len(values) < self._least and name not in values and self._may_add(name, asker)
                if is_wanted and (found := (yield from self._value(name, ()))):
                    values[name] = found
            while len(values) < self._least:
                is_open = self._only is None or asker.schema.is_sender
                if not is_open or (new := (yield from self._new_name(known, Fields(), (), ()))) is None:
                    return None
                known.append(new)
                values[new] = (yield from self._value(new, ())) or unknown("propertyNames")
        return assembled({name: each.value for name, each in values.items()}, values.values())
