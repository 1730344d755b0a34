"""The budget of work for one pair of schemas.

Work is counted in steps and not timed, so a pair always gets the same answer. A step is about four microseconds. Any
loop over a schema must spend steps in proportion to its work: `python -m tests.schemas.hard_pairs` times the worst
cases, and so shows a loop that does not.
"""

from meshhub.common import limits

_SHARE_OF_THE_PROOF = 0.7  # The rest is kept for finding the reasons of a break.


class OutOfSteps(Exception):
    pass


class Allowance:
    """Starts with `share` of the limit on steps, and raises `OutOfSteps` once they are spent."""

    def __init__(self, share: float = _SHARE_OF_THE_PROOF) -> None:
        self._left = limits.SCHEMA_COMPARISONS * share

    @property
    def is_spent(self) -> bool:
        return self._left < 0

    def spend(self, steps: float) -> None:
        self._left -= steps
        if self._left < 0:
            raise OutOfSteps

    def release_the_rest(self) -> None:
        """Adds the steps that were kept back from the proof."""
        self._left = max(self._left, 0) + limits.SCHEMA_COMPARISONS * (1 - _SHARE_OF_THE_PROOF)

    def renew(self) -> None:
        """Restores the full limit, for work on another pair of schemas."""
        self._left = limits.SCHEMA_COMPARISONS
