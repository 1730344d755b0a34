"""One thing that needs attention."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from meshhub.model.causes import CauseEvidence, Example

Level = Literal["bad", "warn", "info"]


class Item(NamedTuple):
    """`evidence` is the id of the place on the page that shows why. `effects` follow from this one.

    `notes` say more than `detail` does, and `applications` are those on whose own view it is shown.
    `causes` are those whose requests it sums. `headline` is the item as lines that can stand alone, which the terminal
    prints above the list of the others.
    """

    level: Level
    label: str
    subject: str
    detail: str
    evidence: str
    applications: Sequence[str] = ()
    notes: Sequence[str] = ()
    examples: Sequence[Example] = ()
    effects: Sequence["Item"] = ()
    causes: Sequence[CauseEvidence] = ()
    headline: Sequence[str] = ()
