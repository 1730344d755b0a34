"""How much work one pair of schemas may take. It is counted and not timed, so a pair always gets the same answer.

A step stands for about four microseconds. Whatever loops over a schema must spend in proportion to what it does:
`python -m tests.schemas.hard_pairs` shows where it does not.
"""

from meshhub.common import limits

_SHARE_OF_THE_PROOF = 0.7  # so that some steps are always left to say where the trouble lies


class OutOfSteps(Exception):
    pass


class Allowance:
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
        """Gives all the steps again, for work on another pair."""
        self._left = limits.SCHEMA_COMPARISONS
