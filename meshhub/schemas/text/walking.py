"""Runs an automaton over a string, or finds the shortest string that it accepts."""

from bisect import bisect_right
from collections import deque
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from meshhub.common import limits
from meshhub.schemas.text.automata import AT_END, State, Step, TooLarge, entered, joined, negated
from meshhub.schemas.text.patterns import LAST_CODE_POINT

_PREFERRED = "abcdefghijklmnopqrstuvwxyz0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ-_.:/@+!#$%&'()*,;<=>?[]^`{|}~ "
_RANKS = {ord(character): rank for rank, character in enumerate(_PREFERRED)}
_SURROGATES = range(0xD800, 0xE000)


@lru_cache(maxsize=50_000)
def _after(state: State, code: int) -> State:
    if type(state) is tuple:
        word, inner = state
        return negated(_after(inner, code)) if word == "not" else joined(word, [_after(each, code) for each in inner])
    if isinstance(state, bool) or not bisect_right(state.edges, code) % 2:
        return state is True
    if state.following is None:
        state.following = entered(state.after[0], is_start=False)
    return state.following


def _may_end(state: State) -> bool:
    if type(state) is tuple:
        word, inner = state
        return not _may_end(inner) if word == "not" else (all if word == "all" else any)(map(_may_end, inner))
    return state is True or state is AT_END


def _steps_in(state: State) -> list[Step]:
    if type(state) is tuple:
        return _steps_in(state[1]) if state[0] == "not" else [step for each in state[1] for step in _steps_in(each)]
    return [] if isinstance(state, bool) else [state]


@lru_cache(maxsize=10_000)
def _moves(state: State) -> tuple[list[tuple[State, str]], int]:
    """Returns each next state with the most readable character that leads to it, and the cost of this in steps."""
    steps = _steps_in(state)
    edges = sorted({0, _SURROGATES.start, _SURROGATES.stop, *(edge for step in steps for edge in step.edges)})
    readable = {bisect_right(edges, code): code for code in reversed(_RANKS)}
    codes = [readable.get(index, low) for index, low in enumerate(edges, 1) if low not in _SURROGATES]
    moves: dict[State, str] = {}
    for code in sorted(codes, key=lambda code: _RANKS.get(code, len(_RANKS) + code)):
        if code <= LAST_CODE_POINT:
            moves.setdefault(_after(state, code), chr(code))
    return [move for move in moves.items() if move[0] is not False], 10 + len(codes) // 2 + (4 + len(codes)) * len(
        steps
    ) // 8


def matches(state: State, text: str) -> bool:
    for character in text:
        state = _after(state, ord(character))
    return _may_end(state)


class TextSearch:
    """Finds strings for one pair of schemas. A shared cache would make a pair's cost depend on earlier pairs."""

    def __init__(self, spend: Callable[[float], None]) -> None:
        self._spend = spend
        self._found: dict[tuple[State, int, float], str | None] = {}
        self._too_large: set[tuple[State, int, float]] = set()

    def shortest(self, first: State, least: int, most: float) -> str | None:
        """The shortest accepted string of `least` to `most` characters, or `None` if there is none."""
        question = (first, least, most)
        self._spend(3)
        if question in self._too_large:
            raise TooLarge
        if question not in self._found:  # a break is asked about several times, for its reasons
            try:
                self._found[question] = _shortest(first, least, most, self._spend)
            except TooLarge:
                self._too_large.add(question)
                raise
        return self._found[question]


def _shortest(first: State, least: int, most: float, spend: Callable[[float], None]) -> str | None:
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
