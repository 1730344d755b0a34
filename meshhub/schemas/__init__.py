"""Does a receiver's JSON Schema accept everything that a sender's allows?

`proof` decides it. `basic` and `refusals` say why not, and `novelty` whether a change refuses more than before.
"""

import contextlib
from typing import Any

from meshhub.schemas.allowance import Allowance, OutOfSteps
from meshhub.schemas.outcome import Comparison

__all__ = ["Comparison", "compare"]


def compare(sender: Any, receiver: Any) -> Comparison:
    """Loads the search and the validator only for schemas that differ."""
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
