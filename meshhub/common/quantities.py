"""Parses percentages, durations, dollars and counts as people type them.

An ambiguous spelling is refused, with advice on how to write it. The message of each `ValueError` is worded to follow
the value, as in "5m could be minutes or months".
"""

import re
from fractions import Fraction

_NUMBER = r"([0-9]{1,15}(?:\.[0-9]{1,15})?|\.[0-9]{1,15})"
_NUMBER_AND_UNIT = re.compile(rf"{_NUMBER}\s*([a-z%]*)")
_DOLLARS = re.compile(rf"\$?\s*{_NUMBER}(?:\s*usd)?")
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")
_MILLISECONDS = {
    name: size
    for names, size in (
        ("ms millisecond milliseconds", 1),
        ("s sec second seconds", 1000),
        ("min minute minutes", 60_000),
        ("h hour hours", 3_600_000),
        ("d day days", 86_400_000),
        ("w week weeks", 604_800_000),
    )
    for name in names.split()
}


def read_share(text: str) -> float:
    number, unit = _number_and_unit(text, "a percentage such as 2.5%")
    if not unit and number:
        raise ValueError("could be a fraction or a percentage: write it with a percent sign, such as 2.5%")
    if unit not in ("%", "") or number > 100:
        raise ValueError("is not a percentage from 0% to 100%")
    return float(number / 100)


def read_milliseconds(text: str) -> float:
    number, unit = _number_and_unit(text, "a duration such as 800ms, 2.5s, 10min, 36h or 7d")
    if unit == "m":
        raise ValueError("could be minutes or months: write min, or d for days")
    if unit not in _MILLISECONDS:
        raise ValueError("needs one of the units ms, s, min, h, d and w")
    return float(number * _MILLISECONDS[unit])


def read_dollars(text: str) -> float:
    return float(_number(_matched(_DOLLARS, text, "an amount of US dollars such as 25 or 12.50")[1]))


def read_count(text: str) -> float:
    if not re.fullmatch(r"[0-9]{1,15}", text.strip()):
        raise ValueError("is not a whole number of 0 or more")
    return int(text)


def _number_and_unit(text: str, wanted: str) -> tuple[Fraction, str]:
    found = _matched(_NUMBER_AND_UNIT, text, wanted)
    return _number(found[1]), found[2]


def _matched(pattern: re.Pattern[str], text: str, wanted: str) -> re.Match[str]:
    if found := pattern.fullmatch(" ".join(text.lower().split())):
        return found
    advice = ": a comma could mark decimals or thousands, so write a point or nothing" if "," in text else ""
    raise ValueError(f"is not {wanted}{advice}")


def _number(digits: str) -> Fraction:
    if _THOUSANDS_OR_DECIMALS.fullmatch(digits):
        raise ValueError(f"could have decimals or thousands: write {digits}0 or {digits.replace('.', '')}")
    return Fraction(digits)
