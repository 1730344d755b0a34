"""The page of limits, from the values and comments in `meshhub/limits.py`."""

import inspect
import re
from collections.abc import Iterator

from meshhub.common import limits


def limit_lines() -> Iterator[str]:
    yield from ("# Limits", "", "Those on input are far above real use. Below them, cost grows in step with the input.")
    for line in inspect.getsource(limits).splitlines():
        if group := re.fullmatch(r"# (.*?): (.)(.*)", line):
            yield from (
                "",
                f"## {group[1]}",
                "",
                f"{group[2].upper()}{group[3]}.",
                "",
                "| What | At most |",
                "|---|---|",
            )
        elif limit := re.fullmatch(r"(\w+) = .*?  # (.*)", line):
            yield f"| {limit[2]} | {_amount(limit[1])} |"


def _amount(name: str) -> str:
    value = getattr(limits, name)
    units = (("GB", 10**9), ("MiB", 2**20), ("MB", 10**6), ("KiB", 2**10), ("kB", 10**3), ("bytes", 1))
    if not name.endswith("_BYTES"):
        return f"{value:,}"
    return next(f"{value // size} {unit}" for unit, size in units if value % size == 0)
