"""Chance that repeats on every Python and platform: the generator's raw output and plain arithmetic, nothing else."""

import hashlib
import random
from collections.abc import Sequence
from functools import lru_cache
from typing import TypeVar

T = TypeVar("T")


class Draws:
    def __init__(self, seed: int) -> None:
        source = random.Random(seed)
        self.fraction = source.random
        self._bits = source.getrandbits

    def chance(self, share: float) -> bool:
        return self.fraction() < share

    def below(self, bound: int) -> int:
        return int(self.fraction() * bound)

    def pick(self, options: Sequence[T]) -> T:
        return options[int(self.fraction() * len(options))]

    def favour_first(self, count: int) -> int:
        """An index below `count`, the early ones far more often than the late."""
        fraction = self.fraction()
        return int(fraction * fraction * count)

    def around(self, typical: int) -> int:
        """From half the typical value to about six times it, with the long tail that latencies have."""
        fraction = self.fraction()
        return int(typical * (0.4 + 0.6 * fraction + 0.1 / (1.02 - fraction)))

    def hash(self) -> str:
        return self._bits(256).to_bytes(32).hex()

    def uuid(self) -> str:
        digits = self._bits(128).to_bytes(16).hex()
        return f"{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-a{digits[17:20]}-{digits[20:]}"


@lru_cache(maxsize=65536)
def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
