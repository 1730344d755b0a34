"""A 64-bit hash of a JSON value that ignores spacing, escapes and the order of keys. `c/values.h` computes the same.

It tells values apart, but is not cryptographic. A text is hashed as one large number modulo a prime, which is quick
both in C and in Python.
"""

from typing import Any

from meshhub.common.text import well_formed
from meshhub.scanner.json_values import ObjectWithRepeatedKeys

_FACTOR = 0xB7E1_5162_8AED_3361
_PRIME = _FACTOR * 2**64 - 1  # Modulo this prime, dividing by 2**64 is the same as multiplying by the factor.
_MASK = 2**64 - 1
_STRING, _LITERAL, _ARRAY, _OBJECT = 1, 2, 3, 4
_LITERALS = {None: "null", True: "true", False: "false"}


def digest_of(value: Any) -> int:
    """Hashes a value that `load_exactly` parsed. The result is an unsigned 64-bit number."""
    if isinstance(value, str):
        return _of_text(value, _STRING)
    if isinstance(value, list):
        total = _ARRAY
        for item in value:
            total = _mixed(total * 3 + digest_of(item))
        return total
    if isinstance(value, dict):
        total = _OBJECT
        for key, item in value.members if isinstance(value, ObjectWithRepeatedKeys) else value.items():
            total += of_member(key, digest_of(item))
        return _mixed(total)
    return _of_text(value.text if isinstance(value, float) else _LITERALS[value], _LITERAL)  # type: ignore[attr-defined]


def of_member(key: str, value_digest: int) -> int:
    """Hashes one key with its value. The hashes of an object's members are added up, so their order does not matter."""
    return _mixed(_of_text(key, _STRING) * 3 + value_digest)


def as_signed(digest: int) -> int:
    return ((digest + 2**63) & _MASK) - 2**63


def _of_text(text: str, kind: int) -> int:
    content = well_formed(text).encode()
    words = -(-len(content) // 8)
    rest = int.from_bytes(content, "little") % _PRIME * pow(_FACTOR, words, _PRIME) % _PRIME
    return _mixed(_mixed(_mixed(rest) + (rest >> 64)) + len(content) * 8 + kind)


def _mixed(number: int) -> int:
    """The last step of SplitMix64, after which each bit depends on every other."""
    number &= _MASK
    number = (number ^ number >> 30) * 0xBF58_476D_1CE4_E5B9 & _MASK
    number = (number ^ number >> 27) * 0x94D0_49BB_1331_11EB & _MASK
    return number ^ number >> 31
