"""Searches the cases of one question depth first. Each choice in its formulas is tried until a case has a value."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from meshhub.schemas.nodes import Node, tags_differ
from meshhub.schemas.proof.arrays import find_array
from meshhub.schemas.proof.objects import find_object
from meshhub.schemas.proof.scalars import find_constant, find_number, find_string
from meshhub.schemas.proof.terms import (
    ALWAYS,
    CONDITIONS_TURN,
    SENDERS_TURN,
    All,
    Claim,
    Claims,
    Fact,
    Facts,
    Found,
    Mode,
    Some,
    Task,
)

if TYPE_CHECKING:
    from meshhub.schemas.proof.search import Search


_TURN = attrgetter("turn")
_GUESSES = 30  # After this many doubtful values for one question, the search stops looking for a certain one.


class _Case(NamedTuple):
    """A partial solution. `open` holds the choices still to be made, and `rules` the claims on rules, by sketch."""

    claims: frozenset[Claim] = frozenset()
    facts: tuple[Fact, ...] = ()
    open: tuple[Some, ...] = ()
    tags: dict[str, frozenset[Any]] = {}  # noqa: RUF012
    rules: dict[int, Claims] = {}  # noqa: RUF012


class Cases:
    """The cases of one question, for one kind of value."""

    def __init__(self, search: "Search", claims: Claims, kind: str) -> None:
        self._search, self._claims, self._kind = search, claims, kind
        self._guesses = 0
        self._to_blame: set[int] = set()  # The ids of the choices that left the last case without a value.

    def first_value(self) -> Task[Found | None]:
        return self._explore(self._with(_Case(), All(list(self._claims))))

    @cached_property
    def _is_shared(self) -> Callable[[Node], bool]:
        return self._search.sameness.rules_of(node for node, mode in self._claims if mode is Mode.FAILS)

    def _with_shared_unions_last(self, choices: list[Some]) -> list[Some]:
        """Postpones each union that the receiver also has, since several unions multiply the cases."""
        if sum(each.turn == SENDERS_TURN for each in choices) < 2:
            return choices
        return [
            each._replace(turn=CONDITIONS_TURN) if each.rule and self._is_shared(each.rule) else each
            for each in choices
        ]

    def _with(self, case: _Case, formula: Any) -> _Case | None:
        """Adds to `case` what `formula` requires, leaving its choices open. Returns `None` on a contradiction."""
        claims, facts, choices, tags, pending = set(), [], [], case.tags, [formula]
        rules: dict[int, Claims] = {}
        for each in pending:
            self._search.spend(0.2)
            if type(each) is Fact:
                facts.append(each)
            elif type(each) is All or (type(each) is Some and len(each.parts) == 1):
                pending += (part for part in each.parts if part is not ALWAYS)
            elif type(each) is Some:
                if not each.parts:
                    return None
                choices.append(each)
            elif each not in claims and each not in case.claims:
                claims.add(each)
                self._search.spend(1)
                is_apart = self._kind == "object" and tags_differ(each.node.tags, tags)
                if is_apart and each.mode is not Mode.FAILS:
                    return None
                if (each.node.is_one_rule or "contains" in each.node.keywords) and not self._admits_rule(
                    each, rules, case
                ):
                    return None
                if self._kind == "object" and each.mode is not Mode.FAILS:
                    tags = each.node.tags | tags
                pending += [] if is_apart else [self._search.formula(each, self._kind)]
        self._search.spend(1 + (len(case.claims) + len(case.rules)) / 150)
        choices = self._with_shared_unions_last(choices)
        ordered = sorted((*choices, *case.open), key=_TURN) if choices else case.open  # Newest first within a turn.
        if tags != case.tags:
            ordered = [each for each in ordered if not (each.tags and tags_differ(each.tags, tags))]
        rules = case.rules | rules if rules else case.rules
        return _Case(case.claims | claims, (*case.facts, *facts), tuple(ordered), tags, rules)

    def _admits_rule(self, claim: Claim, added: dict[int, Claims], case: _Case) -> bool:
        """Records a claim on a rule. Returns `False` if the case would need one rule to both hold and fail."""
        sameness, fails = self._search.sameness, claim.mode is Mode.FAILS
        sketch = sameness.sketch(claim.node)
        alike = added.get(sketch) or case.rules.get(sketch, ())
        added[sketch] = (*alike, claim)
        self._search.spend(1 + len(alike) / 4)
        return not any((mode is Mode.FAILS) != fails and sameness.holds(node, claim.node) for node, mode in alike)

    def _unsettled(self, choices: Iterable[Some]) -> list[set[str] | None]:
        """For each of `choices` that belongs to the sender, the fields that it could add to an object."""
        rules = (each.rule for each in choices if each.rule and each.rule.schema.is_sender)
        return list(map(self._search.fields_added_by, rules)) if self._kind == "object" else []

    def _explore(self, case: _Case | None) -> Task[Found | None]:
        if case is None:
            return None
        self._search.spend(2 + len(case.facts) / 12 + len(case.open) / 30)
        facts: Facts = defaultdict(list)
        for name, detail in case.facts:
            facts[name].append(detail)
        facts["unsettled"] += self._unsettled(case.open)
        if facts["among"]:
            return self._first_listed(facts["among"])
        found = yield from self._value(facts)
        if found and case.open:
            return (yield from self._choose(case))
        if found and facts["doubt"]:
            found = found._replace(doubt=facts["doubt"][0])
        self._guesses += bool(found and found.doubt)
        return found

    def _choose(self, case: _Case) -> Task[Found | None]:
        choice, guess = case.open[0], None
        rest, to_blame = case._replace(open=case.open[1:]), {id(choice)}
        for way in choice.parts:
            self._to_blame = set()
            found: Found | None = yield self._explore(self._with(rest, way))
            if found and (not found.doubt or self._guesses > _GUESSES):
                return found
            guess = guess or found
            # Backjumping: if the later choices that failed also fail without this one, its other parts cannot help.
            blamed, self._to_blame = self._to_blame, set()
            if not (guess or blamed <= to_blame) and (later := [each for each in rest.open if id(each) in blamed]):
                to_blame.update(map(id, later))
                if way is not choice.parts[-1] and not (yield self._explore(self._with_only(case, later))):
                    return None
        self._to_blame = set() if guess else to_blame
        return guess

    def _with_only(self, case: _Case, kept: list[Some]) -> _Case:
        """Drops every open choice but those in `kept`, which can only allow more values.

        The kept choices are reversed, since the last one is that which failed and so is likely to fail again.
        """
        identities = set(map(id, kept))
        self._search.spend(1 + len(case.open) / 6)
        dropped = self._unsettled(each for each in case.open if id(each) not in identities)
        fields = None if None in dropped else set[str]().union(*filter(None, dropped))
        last_first = kept[::-1]
        return case._replace(facts=(*case.facts, Fact("unsettled", fields)), open=tuple(sorted(last_first, key=_TURN)))

    def _value(self, facts: Facts) -> Task[Found | None]:
        if self._kind in ("array", "object"):
            found: Found | None = yield (find_array if self._kind == "array" else find_object)(facts, self._search)
            return found
        if self._kind in ("number", "string"):
            return (
                find_number(facts, self._search.spend)
                if self._kind == "number"
                else find_string(facts, self._search.texts)
            )
        return find_constant(facts, self._kind)

    def _first_listed(self, lists: list[dict[Any, Any]]) -> Found | None:
        """Where an `enum` lists the possible values, the validator simply tests each against the claims."""
        shared = (value for key, value in min(lists, key=len).items() if all(key in each for each in lists))
        guess = None
        for found in filter(None, map(self._judged, shared)):
            if not found.doubt:
                return found
            guess = guess or found
        return guess

    def _judged(self, value: Any) -> Found | None:
        doubt = None
        for node, mode in self._claims:
            validator = self._search.validator(node)
            is_valid, its_doubt = validator.answer(value)
            self._search.spend(1 + validator.work)
            if is_valid is None or is_valid == (mode is Mode.FAILS):
                if not its_doubt:
                    return None
                doubt = doubt or its_doubt
        return Found(value, doubt)
