"""Finds a boolean, null, number or string that meets the facts of one case. Numbers are exact fractions."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import count, islice

from meshhub.schemas.keywords import identity
from meshhub.schemas.proof.terms import Facts, Found, unknown
from meshhub.schemas.text import automata, walking
from meshhub.schemas.text.formats import FORMATS
from meshhub.schemas.validator import fits_format, fits_pattern

_Spend = Callable[[float], None]
_TRIES = 2000  # The multiples of one step that are tried, in addition to one for each excluded value.
_PROBES = ("a", "A", "0", "", " ", "aa", "a a", "é", "-", "a" * 40)  # Tried on unsupported patterns.


def sizes(facts: Facts) -> tuple[int, float]:
    """The minimum and the maximum number of characters, items or fields that the facts allow."""
    return max((size for size, _ in facts["least"]), default=0), min(facts["most"], default=math.inf)


def _is_ruled_out(facts: Facts, value: object) -> bool:
    return any(identity(value) in each for each in facts["other than"])


def find_constant(facts: Facts, kind: str) -> Found | None:
    values = (None,) if kind == "null" else (False, True)
    return next((Found(value) for value in values if not _is_ruled_out(facts, value)), None)


def find_number(facts: Facts, spend: _Spend) -> Found | None:
    low = max((bound for bound, _ in facts["above"]), default=None)
    high = min((bound for bound, _ in facts["below"]), default=None)
    open_ends = {bound for bound, is_open in facts["above"] + facts["below"] if is_open} & {low, high}
    if low is not None and high is not None and (low > high or (low == high and open_ends)):
        return None
    if multiples := facts["multiple"]:
        step = Fraction(math.lcm(*(m.numerator for m in multiples)), math.gcd(*(m.denominator for m in multiples)))
        steps = [step]
    elif low is not None and low == high:
        steps = [abs(low) or Fraction(1)]
    else:
        steps = [Fraction(1), Fraction(1, 2), *(Fraction(1, 10**digits) for digits in range(1, 20))]
    is_exhausted = bool(multiples) or (low is not None and low == high)
    spend(10 + len(facts["no multiple"]) + len(facts["above"]) + len(facts["below"]))
    tries = _TRIES + sum(map(len, facts["other than"]))
    for step in steps:
        if any(step % each == 0 for each in facts["no multiple"]):
            continue
        numbers = _multiples(step, low, high)
        for number in islice(numbers, tries):
            spend(3 + len(facts["no multiple"]) / 8)
            if number in open_ends or any(number % each == 0 for each in facts["no multiple"]):
                continue
            value = int(number) if number.denominator == 1 or abs(number) > 2**53 else float(number)
            if Fraction(str(value)) != number:
                is_exhausted = False  # it has more digits than a double holds
            elif not _is_ruled_out(facts, value):
                return Found(value)
        is_exhausted &= next(numbers, None) is None
    return None if is_exhausted else unknown("multipleOf")


def _multiples(step: Fraction, low: Fraction | None, high: Fraction | None) -> Iterator[Fraction]:
    """Yields the multiples of `step` between the bounds, starting with the one nearest to zero."""
    first = -math.inf if low is None else math.ceil(low / step)
    last = math.inf if high is None else math.floor(high / step)
    middle = int(min(max(0, first), last))
    for distance in count():
        near = [each for each in dict.fromkeys((middle + distance, middle - distance)) if first <= each <= last]
        if not near:
            return
        yield from (each * step for each in near)


def find_string(facts: Facts, texts: walking.TextSearch) -> Found | None:
    least, most = sizes(facts)
    promised = {*facts["format"], *facts["called"]}
    promised |= {wider for name in promised & FORMATS.keys() for wider in FORMATS[name].within}
    if least > most or promised & {*facts["not format"]} or {*facts["pattern"]} & {*facts["not pattern"]}:
        return None
    try:
        # A format is known only between two patterns. A proof needs all the strings that might fit, so those are
        # searched first. An example is then taken from the strings that surely fit.
        loose = _shortest(facts, _automaton(facts, "outer", "inner"), least, most, texts)
        if loose is None:
            return None
        if not (facts["format"] or facts["called"] or facts["not format"]) and _doubt_about(facts, loose) is None:
            return Found(loose)
        sure, named = _automaton(facts, "inner", "outer"), facts["called"]
        fitting = [automata.automaton(FORMATS[name].inner) for name in named if name in FORMATS]
        states = [automata.joined("all", [sure, *fitting]), sure, _automaton(facts, "inner", "inner")]
        guesses = (_shortest(facts, state, least, most, texts) for state in dict.fromkeys(states))
        for tried in (guesses, [loose, *_PROBES]):
            for text in tried:
                is_allowed = text is not None and least <= len(text) <= most and not _is_ruled_out(facts, text)
                if text is not None and is_allowed and _doubt_about(facts, text) is None:
                    return Found(text)
    except automata.TooLarge:
        return unknown("pattern" if facts["pattern"] or facts["not pattern"] else "maxLength")
    return Found(loose, _doubt_about(facts, loose))


def _automaton(facts: Facts, promised_side: str, refused_side: str) -> automata.State:
    """The automaton of the facts' patterns and formats. One that is unsupported is left out, which allows more."""
    wanted = facts["pattern"] + [getattr(FORMATS[name], promised_side) for name in facts["format"] if name in FORMATS]
    wanted += [FORMATS[name].outer for name in facts["called"] if name in FORMATS]
    refused = [getattr(FORMATS[name], refused_side) for name in facts["not format"] if name in FORMATS]
    states = [state for state in map(automata.automaton, wanted) if state is not None]
    unwanted = [state for state in map(automata.automaton, facts["not pattern"] + refused) if state is not None]
    return automata.joined("all", states + list(map(automata.negated, unwanted)))


def _shortest(facts: Facts, state: automata.State, least: int, most: float, texts: walking.TextSearch) -> str | None:
    # A long list of values would make a large automaton, so each is ruled out only once it turns up.
    while (text := texts.shortest(state, least, most)) is not None and _is_ruled_out(facts, text):
        state = automata.joined("all", [state, automata.negated(automata.exactly(text))])
    return text


def _doubt_about(facts: Facts, text: str) -> str | None:
    """The keyword that `text` is not known to meet, if any. An unknown format that must hold is assumed to."""
    for name, fits in (("pattern", fits_pattern), ("format", fits_format)):
        unmet = (False,) if name == "format" else (False, None)
        if any(fits(each, text) in unmet for each in facts[name]):
            return name
        if any(fits(each, text) is not False for each in facts[f"not {name}"]):
            return name
    return None
