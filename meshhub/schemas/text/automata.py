"""Compiles patterns to automata whose states are built on demand. Nothing backtracks, so no pattern can hang.

A state says what the rest of a string must be: `True` (anything), `False` (impossible), a `Step`, or one of ("all",
states), ("some", states) and ("not", state).
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from meshhub.common import limits
from meshhub.schemas.text.patterns import LAST_CODE_POINT, Ranges, Tree, Unsupported, parse

State = Any
_ANY: Tree = ("repeat", ("set", ((0, LAST_CODE_POINT),)), 0, None)


class TooLarge(Exception):
    pass


class Step:
    """A position in a pattern. A step of kind "set" consumes one character in `ranges` and goes on to `after[0]`."""

    def __init__(self, kind: str, after: list["Step"], ranges: Ranges = ()) -> None:
        self.kind, self.after = kind, after
        self.edges = [edge for low, high in ranges for edge in (low, high + 1)]
        self.following: State = None


_DONE, AT_END = Step("done", []), Step("at end", [])


def joined(word: str, states: Iterable[State]) -> State:
    """The intersection of `states` if `word` is "all", or their union if it is "some"."""
    neutral = word == "all"
    parts: set[State] = set()
    for state in states:
        if state is (not neutral):
            return state
        if state is not neutral:
            parts.update(state[1] if type(state) is tuple and state[0] == word else [state])
    return (word, frozenset(parts)) if len(parts) > 1 else parts.pop() if parts else neutral


def negated(state: State) -> State:
    if isinstance(state, bool):
        return not state
    return state[1] if type(state) is tuple and state[0] == "not" else ("not", state)


@lru_cache(maxsize=256)
def automaton(pattern: str) -> State | None:
    """The automaton of the strings that contain a match of `pattern`, or `None` if it is unsupported or too large."""
    room = iter(range(limits.PATTERN_STEPS))

    def build(tree: Tree, after: Step) -> Step:
        if next(room, None) is None:
            raise Unsupported
        match tree:
            case ("set", ranges):
                return Step("set", [after], ranges)
            case ("sequence", parts):
                for part in reversed(parts):
                    after = build(part, after)
                return after
            case ("either", parts):
                return Step("either", [build(part, after) for part in parts])
            case ("ahead", inner, is_wanted):
                return Step("ahead" if is_wanted else "not ahead", [after, build(inner, _DONE)])
            case ("repeat", inner, least, most):
                first = Step("either", [after])
                if most is None:
                    first.after.append(build(inner, first))
                for _ in range((most or least) - least):
                    first = Step("either", [after, build(inner, first)])
                for _ in range(least):
                    first = build(inner, first)
                return first
        return Step(tree[0], [after])

    try:
        return entered(build(("sequence", [_ANY, parse(pattern)]), _DONE), is_start=True)
    except (Unsupported, TooLarge):
        return None


def exactly(text: str) -> State:
    step = Step("end", [_DONE])
    for character in reversed(text):
        step = Step("set", [step], ((ord(character), ord(character)),))
    return entered(step, is_start=True)


def entered(first: Step, *, is_start: bool, depth: int = 0) -> State:
    """The state at the step `first`, after following every move that consumes no character."""
    if depth > 6:  # Many assertions in a row, or one in a loop that consumes nothing.
        raise TooLarge
    states, seen, pending = [], set(), [first]
    while pending:
        step = pending.pop()
        if step in seen:
            continue
        seen.add(step)
        if step.kind in ("set", "done"):
            states.append(step is _DONE or step)
        elif step.kind == "either" or (step.kind == "start" and is_start):
            pending += step.after
        elif step.kind != "start":
            rest, *ahead = (entered(each, is_start=is_start, depth=depth + 1) for each in step.after)
            wanted = AT_END if step.kind == "end" else ahead[0] if step.kind == "ahead" else negated(ahead[0])
            states.append(joined("all", [rest, wanted]))
    return joined("some", states)
