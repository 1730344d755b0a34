"""Decides whether a receiver's JSON Schema accepts every value that a sender's schema allows.

`sameness` and `widening` settle the easy pairs. For the rest, `proof` searches for a value that the sender allows and
the receiver rejects. If there is one, `basic` and `refusals` word the reasons, and `verdict` puts the answer together.
`novelty` tells whether a changed pair rejects more than it did before.

Throughout the package, a "kind" is one of JSON's six types, a "refusal" is a reason why the receiver rejects a value,
and a "doubt" is something that could not be decided.
"""

import contextlib
from typing import Any

from meshhub.schemas.allowance import Allowance, OutOfSteps
from meshhub.schemas.outcome import Comparison

__all__ = ["Comparison", "compare"]


def compare(sender: Any, receiver: Any) -> Comparison:
    """Compares two schemas. The search and the validator are slow to import, so only hard pairs load them."""
    from meshhub.schemas.nodes import Schema
    from meshhub.schemas.sameness import Sameness
    from meshhub.schemas.widening import only_widens

    sent, accepted = Schema(sender, is_sender=True).top, Schema(receiver, is_sender=False).top
    allowance = Allowance()
    sameness = Sameness(allowance)
    with contextlib.suppress(OutOfSteps):
        if sameness.holds(sent, accepted):
            return Comparison()
    if only_widens(sent, accepted):
        return Comparison()
    from meshhub.schemas.proof.search import Search
    from meshhub.schemas.verdict import judge

    return judge(sent, accepted, Search(allowance, sameness))
