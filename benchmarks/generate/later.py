"""A hub's lines as if they were written a fortnight later: `python -m benchmarks.generate.later HUB OUT`."""

import re
import sys
from datetime import date, timedelta
from functools import cache
from pathlib import Path

from benchmarks.generate.clock import DAY_MS, DAYS

_TIME = re.compile(rb'(?<=At":")\d{4}-\d\d-\d\d(?=T)|(?<=UnixNano":")\d{10}')


@cache
def _later(time: bytes) -> bytes:
    """`time` is a record's date, or the seconds of a span's time."""
    if time.isdigit():
        return b"%d" % (int(time) + DAYS * DAY_MS // 1000)
    return str(date.fromisoformat(time.decode()) + timedelta(DAYS)).encode()


def write_later(hub: Path, out: Path) -> None:
    for path in hub.glob("*/*.jsonl"):
        (folder := out / path.parent.name).mkdir(parents=True, exist_ok=True)
        (folder / path.name).write_bytes(_TIME.sub(lambda found: _later(found[0]), path.read_bytes()))


if __name__ == "__main__":
    write_later(Path(sys.argv[1]), Path(sys.argv[2]))
