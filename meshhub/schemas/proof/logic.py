"""A formula is a `Claim`, an `All`, a `Some`, or a `Fact` for the module of that kind of value."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from meshhub.schemas.nodes import Node
from meshhub.schemas.proof.terms import Claim, Mode


class All(NamedTuple):
    parts: list[Any]


class Some(NamedTuple):
    """With `may_name`, it is the sender's own choice, which can add to the fields that the sender names.

    Where these are the ways for an object to fail a node, `tags` are that node's: with others, it fails anyway.
    """

    parts: list[Any]
    may_name: bool = False
    tags: dict[str, frozenset[Any]] | None = None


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
