"""Where in a value something is refused."""

from typing import Any, NamedTuple

from meshhub.model.federation import Reason
from meshhub.schemas.nodes import Node
from meshhub.schemas.outcome import reason_at
from meshhub.schemas.proof.terms import Claims

# One step of a way into a value. Either the sender's branch that is taken, as its name, its number among those of that
# name and whether it is the only one, with an empty text; or `None` with `.field`, `[]`, `[0]` or `!missing field`.
Step = tuple[Any, str]


class Refusal(NamedTuple):
    """The values of `kind` at the end of `way` that meet `sent` and fail `demand`. Without a demand, all of them."""

    way: tuple[Step, ...]
    kind: str | None
    reason: Reason
    is_doubt: bool = False
    sent: Claims = ()
    demand: Node | None = None


class Place(NamedTuple):
    way: tuple[Step, ...]
    sender: Node
    receiver: Node


def reason_on(way: tuple[Step, ...], rule: str, words: str, field: str | None = None) -> Reason:
    return reason_at("".join(step for _, step in way), rule, words, field)
