"""The words of the search: what is asked of a value, and what is found."""

from collections.abc import Collection, Generator, Iterable
from enum import Enum
from typing import Any, NamedTuple, Protocol, TypeVar

from meshhub.common import limits
from meshhub.schemas.nodes import Node


class Mode(Enum):
    SENT = 0  # the node holds, and an object has only the fields that the sender names
    HOLDS = 1
    FAILS = 2


class Claim(NamedTuple):
    node: Node
    mode: Mode


Claims = tuple[Claim, ...]
Facts = dict[str, list[Any]]  # what one case asks of a value of one kind, by the name of each fact

NO_VALUE: Any = object()

# Doubts that are no keyword.
OUT_OF_STEPS = "limit"
TOO_LARGE = "size"


class Found(NamedTuple):
    """A value that meets the claims. With a `doubt`, which is the keyword in the way, it is a guess or `NO_VALUE`.

    Where it is proved that no value meets them, the outcome is `None`.
    """

    value: Any
    doubt: str | None = None
    size: int = 1  # the values within it, which may share memory but are each validated


def unknown(keyword: str) -> Found:
    return Found(NO_VALUE, keyword)


def assembled(value: Any, parts: Collection[Found]) -> Found:
    """An array or an object, which is as sure as its parts."""
    doubtful = [each for each in parts if each.doubt]
    lacking = next((each for each in doubtful if each.value is NO_VALUE), None)
    size = 1 + sum(each.size for each in parts)
    if size > limits.EXAMPLE_VALUES:
        return lacking or unknown(TOO_LARGE)
    return lacking or Found(value, doubtful[0].doubt if doubtful else None, size)


_Result = TypeVar("_Result")
# A task yields each task that it calls, and is sent the result. So a chain of `$ref`s may be longer than the stack.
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
    """What arrays and objects need of the search, to find their parts."""

    def solve(self, claims: Iterable[Claim], kind: str | None = None) -> Task[Found | None]: ...

    def spend(self, steps: float) -> None: ...

    def other_than(self, values: Iterable[Any]) -> Claim: ...

    def matching(self, pattern: str, mode: Mode) -> Claim: ...
