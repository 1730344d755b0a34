"""Patterns as automata whose states are made when first reached. Nothing backtracks, so no pattern can hang.

A state says what the rest of a string must be: `True` (anything), `False` (impossible), a `_Step`, or
("all", states), ("some", states), ("not", state).
"""

from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from meshhub.analysis.schemas.text.patterns import LAST_CODE_POINT, Ranges, Tree, Unsupported, parse
from meshhub.common import limits

State = Any
_ANY: Tree = ("repeat", ("set", ((0, LAST_CODE_POINT),)), 0, None)
_PREFERRED = "abcdefghijklmnopqrstuvwxyz0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ-_.:/@+!#$%&'()*,;<=>?[]^`{|}~ "
_RANKS = {ord(character): rank for rank, character in enumerate(_PREFERRED)}
_SURROGATES = range(0xD800, 0xE000)
_too_large: deque[tuple[State, int, float]] = deque(maxlen=64)  # a break is asked about several times, for its reasons


class TooLarge(Exception):
    pass


class _Step:
    """A place in a pattern. Of kind "set", it takes one of `ranges` and goes on to `after[0]`."""

    def __init__(self, kind: str, after: list["_Step"], ranges: Ranges = ()) -> None:
        self.kind, self.after = kind, after
        self.edges = [edge for low, high in ranges for edge in (low, high + 1)]
        self.following: State = None


_DONE, _AT_END = _Step("done", []), _Step("at end", [])


def joined(word: str, states: Iterable[State]) -> State:
    """`word` is "all" or "some"."""
    neutral, parts = word == "all", set()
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
    """The strings in which the pattern is found. `None` if it is not supported, or is too large."""
    room = iter(range(limits.PATTERN_STEPS))

    def build(tree: Tree, after: _Step) -> _Step:
        if next(room, None) is None:
            raise Unsupported
        match tree:
            case ("set", ranges):
                return _Step("set", [after], ranges)
            case ("sequence", parts):
                for part in reversed(parts):
                    after = build(part, after)
                return after
            case ("either", parts):
                return _Step("either", [build(part, after) for part in parts])
            case ("ahead", inner, is_wanted):
                return _Step("ahead" if is_wanted else "not ahead", [after, build(inner, _DONE)])
            case ("repeat", inner, least, most):
                first = _Step("either", [after])
                if most is None:
                    first.after.append(build(inner, first))
                for _ in range((most or least) - least):
                    first = _Step("either", [after, build(inner, first)])
                for _ in range(least):
                    first = build(inner, first)
                return first
        return _Step(tree[0], [after])

    try:
        return _entered(build(("sequence", [_ANY, parse(pattern)]), _DONE), is_start=True)
    except (Unsupported, TooLarge):
        return None


def exactly(text: str) -> State:
    step = _Step("end", [_DONE])
    for character in reversed(text):
        step = _Step("set", [step], ((ord(character), ord(character)),))
    return _entered(step, is_start=True)


def _entered(first: _Step, *, is_start: bool, depth: int = 0) -> State:
    """The state that a place stands for, once every move that takes no character is made."""
    if depth > 6:  # assertions in a row, or one in a loop that takes no character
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
            rest, *ahead = (_entered(each, is_start=is_start, depth=depth + 1) for each in step.after)
            wanted = _AT_END if step.kind == "end" else ahead[0] if step.kind == "ahead" else negated(ahead[0])
            states.append(joined("all", [rest, wanted]))
    return joined("some", states)


@lru_cache(maxsize=50_000)
def _after(state: State, code: int) -> State:
    if type(state) is tuple:
        word, inner = state
        return negated(_after(inner, code)) if word == "not" else joined(word, [_after(each, code) for each in inner])
    if isinstance(state, bool) or not bisect_right(state.edges, code) % 2:
        return state is True
    if state.following is None:
        state.following = _entered(state.after[0], is_start=False)
    return state.following


def _may_end(state: State) -> bool:
    if type(state) is tuple:
        word, inner = state
        return not _may_end(inner) if word == "not" else (all if word == "all" else any)(map(_may_end, inner))
    return state is True or state is _AT_END


def _steps_in(state: State) -> list[_Step]:
    if type(state) is tuple:
        return _steps_in(state[1]) if state[0] == "not" else [step for each in state[1] for step in _steps_in(each)]
    return [] if isinstance(state, bool) else [state]


@lru_cache(maxsize=10_000)
def _moves(state: State) -> tuple[list[tuple[State, str]], int]:
    """Each state that one character leads to, with the most readable such character. Then what finding them costs."""
    steps = _steps_in(state)
    edges = sorted({0, _SURROGATES.start, _SURROGATES.stop, *(edge for step in steps for edge in step.edges)})
    readable = {bisect_right(edges, code): code for code in reversed(_RANKS)}
    codes = [readable.get(index, low) for index, low in enumerate(edges, 1) if low not in _SURROGATES]
    moves: dict[State, str] = {}
    for code in sorted(codes, key=lambda code: _RANKS.get(code, len(_RANKS) + code)):
        if code <= LAST_CODE_POINT:
            moves.setdefault(_after(state, code), chr(code))
    return [move for move in moves.items() if move[0] is not False], 5 + len(codes) * len(steps) // 16


def matches(state: State, text: str) -> bool:
    for character in text:
        state = _after(state, ord(character))
    return _may_end(state)


def shortest(first: State, least: int, most: float, spend: Callable[[int], None]) -> str | None:
    """The shortest string of such a length that the automaton takes, or `None` if there is none."""
    if (first, least, most) in _too_large:
        raise TooLarge
    moves: dict[State, list[tuple[State, str]]] = {}
    came_from: dict[tuple[State, int], Any] = {(first, 0): None}  # lengths from `least` up count as one
    queue = deque([(first, 0)] if least <= most else [])
    while queue:
        state, length = queue.popleft()
        here = (state, min(length, least))
        if length >= least and _may_end(state):
            characters = []
            while came_from[here]:
                here, character = came_from[here]
                characters.append(character)
            return "".join(reversed(characters))
        if len(came_from) > limits.PATTERN_STATES:
            _too_large.append((first, least, most))
            raise TooLarge
        if length < most:
            if state not in moves:
                moves[state], cost = _moves(state)
                spend(cost)
            spend(1)
            for following, character in moves[state]:
                if (there := (following, min(length + 1, least))) not in came_from:
                    came_from[there] = (here, character)
                    queue.append((following, length + 1))
    return None
