"""The cases of one question: each choice that its formulas leave is tried in turn, until one gives a value."""

from collections import defaultdict
from typing import TYPE_CHECKING, Any, NamedTuple

from meshhub.schemas.nodes import tags_differ
from meshhub.schemas.proof.arrays import find_array
from meshhub.schemas.proof.logic import ALWAYS, All, Fact, Some
from meshhub.schemas.proof.objects import find_object
from meshhub.schemas.proof.scalars import find_constant, find_number, find_string
from meshhub.schemas.proof.terms import Claim, Claims, Facts, Found, Mode, Task

if TYPE_CHECKING:
    from meshhub.schemas.proof.search import Search


_GUESSES = 30  # doubtful cases of one question, after which a sure one is no longer looked for


class _Case(NamedTuple):
    """`open` holds the choices that are still to be made."""

    claims: frozenset[Claim] = frozenset()
    facts: tuple[Fact, ...] = ()
    open: tuple[Some, ...] = ()
    tags: dict[str, frozenset[Any]] = {}  # noqa: RUF012


class Cases:
    """The cases of one question, for one kind of value."""

    def __init__(self, search: "Search", claims: Claims, kind: str) -> None:
        self._search, self._claims, self._kind = search, claims, kind
        self._guesses = 0
        self._dead_end: Some | None = None  # the last choice that was left with no way

    def first_value(self) -> Task[Found | None]:
        return self._explore(self._with(_Case(), All(list(self._claims))))

    def _with(self, case: _Case, formula: Any) -> _Case | None:
        """The case with all that the formula asks outright, or `None` if that contradicts it."""
        claims, facts, choices, tags, pending = set(), [], [], case.tags, [formula]
        for each in pending:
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
                is_apart = self._kind == "object" and tags_differ(each.node.tags, tags)
                if is_apart and each.mode is not Mode.FAILS:
                    self._search.spend(1)
                    return None
                if self._kind == "object" and each.mode is not Mode.FAILS:
                    tags = each.node.tags | tags
                pending += [] if is_apart else [self._search.formula(each, self._kind)]
        self._search.spend(2 + (len(pending) + len(case.facts)) // 10 + len(case.claims) // 100)
        # The sender's choices come first, and then the newest.
        ordered = sorted((*choices, *case.open), key=lambda each: not each.may_name) if choices else case.open
        if tags != case.tags:
            ordered = [each for each in ordered if not (each.tags and tags_differ(each.tags, tags))]
        return _Case(case.claims | claims, (*case.facts, *facts), tuple(ordered), tags)

    def _explore(self, case: _Case | None) -> Task[Found | None]:
        if case is None:
            return None
        facts: Facts = defaultdict(list)
        for name, detail in case.facts:
            facts[name].append(detail)
        facts["unsettled"] += [each for each in case.open[:1] if each.may_name]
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
        rest = case._replace(open=case.open[1:])
        for way in choice.parts:
            self._dead_end = None
            found: Found | None = yield self._explore(self._with(rest, way))
            if found and (not found.doubt or self._guesses > _GUESSES):
                return found
            guess = guess or found
            # A later choice that had no way may have none whatever is chosen here. Then the other ways are in vain.
            dead_end = self._dead_end
            if dead_end and not guess and any(dead_end is each for each in rest.open):
                facts = (*case.facts, Fact("unsettled")) if choice.may_name else case.facts
                if not (yield self._explore(case._replace(facts=facts, open=(dead_end,)))):
                    self._dead_end = dead_end
                    return None
        self._dead_end = None if guess else choice
        return guess

    def _value(self, facts: Facts) -> Task[Found | None]:
        if self._kind in ("array", "object"):
            found: Found | None = yield (find_array if self._kind == "array" else find_object)(facts, self._search)
            return found
        if self._kind in ("number", "string"):
            return (find_number if self._kind == "number" else find_string)(facts, self._search.spend)
        return find_constant(facts, self._kind)

    def _first_listed(self, lists: list[dict[Any, Any]]) -> Found | None:
        """Where the values are few, the validator decides on each."""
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
            self._search.spend(1 + validator.followed // 5)
            if is_valid is None or is_valid == (mode is Mode.FAILS):
                if not its_doubt:
                    return None
                doubt = doubt or its_doubt
        return Found(value, doubt)
