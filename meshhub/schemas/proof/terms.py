"""The types of the search: claims about a value, the formulas that they become, and the values that are found.

A formula is a `Claim`, an `All`, a `Some` or a `Fact`.
"""

from collections.abc import Collection, Generator, Iterable, Iterator
from enum import Enum
from typing import Any, NamedTuple, Protocol, TypeVar

from meshhub.common import limits
from meshhub.schemas.nodes import Node


class Mode(Enum):
    SENT = 0  # Like HOLDS, and an object has only the fields that the sender names.
    HOLDS = 1
    FAILS = 2


class Claim(NamedTuple):
    """States that the value being searched for meets `node`, or fails it."""

    node: Node
    mode: Mode


Claims = tuple[Claim, ...]
Facts = dict[str, list[Any]]  # The details of all the facts of one case, by the fact's name.

NO_VALUE: Any = object()

# A doubt usually names the keyword that is in the way. These two name a limit instead.
OUT_OF_STEPS = "limit"
TOO_LARGE = "size"


class Found(NamedTuple):
    """A value that meets the claims. If there is a `doubt`, the value is only a guess, or is `NO_VALUE`.

    The search returns `None` instead where it has proved that no value meets the claims.
    """

    value: Any
    doubt: str | None = None
    size: int = 1  # The number of values in it. They may share memory, but the validator visits each.


def unknown(keyword: str) -> Found:
    return Found(NO_VALUE, keyword)


def assembled(value: Any, parts: Collection[Found]) -> Found:
    """Wraps an array or an object that is built from `parts`. It is in doubt if any part is."""
    doubtful = [each for each in parts if each.doubt]
    lacking = next((each for each in doubtful if each.value is NO_VALUE), None)
    size = 1 + sum(each.size for each in parts)
    if size > limits.EXAMPLE_VALUES:
        return lacking or unknown(TOO_LARGE)
    return lacking or Found(value, doubtful[0].doubt if doubtful else None, size)


_Result = TypeVar("_Result")
# A task is a generator that yields each subtask and is sent its result. `run` keeps the tasks on a list, so a chain of
# `$ref`s may be deeper than Python's stack.
Task = Generator[Any, Any, _Result]


def run(task: Task[_Result]) -> _Result:
    stack: list[Task[Any]] = [task]
    result: Any = None
    while stack:
        try:
            stack.append(stack[-1].send(result))
            result = None
        except StopIteration as stop:
            stack.pop()
            result = stop.value
    return result  # type: ignore[no-any-return]


class Searching(Protocol):
    """The part of `Search` that arrays and objects use to find their items and fields."""

    def solve(self, claims: Iterable[Claim], kind: str | None = None) -> Task[Found | None]: ...

    def spend(self, steps: float) -> None: ...

    def other_than(self, values: Iterable[Any]) -> Claim: ...

    def matching(self, pattern: str, mode: Mode) -> Claim: ...


# The order in which choices are made. The sender's unions go first, since they decide what the value is. Conditions go
# last: they seldom affect the answer, and each one that is decided early could double the work.
SENDERS_TURN, OTHERS_TURN, CONDITIONS_TURN = range(3)


class All(NamedTuple):
    """Every one of `parts` must hold."""

    parts: list[Any]


class Some(NamedTuple):
    """A choice: at least one of `parts` must hold.

    If the parts are the ways to meet a union or a condition, `rule` is its node. If they are the ways for an object to
    fail a node, `tags` are that node's tags: an object with other tags fails it anyway, and needs no choice.
    """

    parts: list[Any]
    rule: Node | None = None
    tags: dict[str, frozenset[Any]] | None = None
    turn: int = OTHERS_TURN


class Fact(NamedTuple):
    """A simple requirement on a value, such as `Fact("most", 3)` for a length of at most 3."""

    name: str
    detail: Any = None


class Fields(NamedTuple):
    """Selects the fields whose name matches `pattern` (if given), is not in `names`, and matches no `patterns`."""

    pattern: str | None = None
    names: Any = ()
    patterns: tuple[str, ...] = ()


ALWAYS, NEVER = All([]), Some([])
Rules = Iterator[tuple[Any, Any]]  # For each keyword: the formula for meeting it, and that for failing it.


def must_fail(node: Node) -> Claim:
    return Claim(node, Mode.FAILS)


def must_hold(node: Node) -> Claim:
    return Claim(node, Mode.HOLDS)
