"""Sizes as command lines take them and tables show them, in powers of ten."""

import argparse
import re

_UNITS = {"KB": 10**3, "MB": 10**6, "GB": 10**9}


def size(text: str) -> int:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([KMG]B)", text.upper())
    if not match:
        raise argparse.ArgumentTypeError(f"{text!r} is not a size such as 500kB, 15MB or 1GB")
    return int(float(match[1]) * _UNITS[match[2]])


def size_text(count: int) -> str:
    unit = "GB" if count >= _UNITS["GB"] else "MB"
    return f"{count / _UNITS[unit]:g} {unit}"
