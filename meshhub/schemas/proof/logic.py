"""A formula is a `Claim`, an `All`, a `Some`, or a `Fact` for the module of that kind of value."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from meshhub.schemas.nodes import Node
from meshhub.schemas.proof.terms import Claim, Mode

# The order in which choices are made. A sender's union decides what the value is. A condition seldom bears on the
# answer, and each one that is chosen before the way of failing could double the work.
SENDERS_TURN, OTHERS_TURN, CONDITIONS_TURN = range(3)


class All(NamedTuple):
    parts: list[Any]


class Some(NamedTuple):
    """`rule` is the union or the condition that holds, where these are the ways for one to.

    Where these are the ways for an object to fail a node, `tags` are that node's: with others, it fails anyway.
    """

    parts: list[Any]
    rule: Node | None = None
    tags: dict[str, frozenset[Any]] | None = None
    turn: int = OTHERS_TURN


class Fact(NamedTuple):
    name: str
    detail: Any = None


class Fields(NamedTuple):
    """The fields whose name fits `pattern`, if given, and is not among `names` and fits none of `patterns`."""

    pattern: str | None = None
    names: Any = ()
    patterns: tuple[str, ...] = ()


ALWAYS, NEVER = All([]), Some([])
Rules = Iterator[tuple[Any, Any]]  # for each keyword, the formulas for when it holds and for when it fails


def must_fail(node: Node) -> Claim:
    return Claim(node, Mode.FAILS)


def must_hold(node: Node) -> Claim:
    return Claim(node, Mode.HOLDS)
