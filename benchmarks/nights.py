"""Made-up nights for the history's benchmark: one generated day, told again on later dates and under new ids.

`python -m benchmarks.nights records|spans SIZE TEMPLATE` generates the day, and `… night NUMBER TEMPLATE OUT` a night.
Generating each night anew would take several times as long as ingesting it.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

from benchmarks.generate.clock import iso
from benchmarks.generate.folder import write_hub
from benchmarks.generate.synthetic import synthetic_mesh
from benchmarks.traces.folder import write_traces

FIRST_DAY = date.fromisoformat(iso(0)[:10])
_MARKS = b"\1\2"  # in a template they stand for the first two digits of an id, and JSON never holds them as they are
_ID = re.compile(rb'(xecutionId":"|idempotencyKey":"|traceId":"|"thread-)[0-9a-f]{2}')
_INPUT = re.compile(rb'inputHash":"([0-9a-f]{16})')
_SPAN_SECONDS = re.compile(rb'UnixNano":"(\d{10})')
_CHUNK_BYTES = 2**24


def _chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as stream:
        while chunk := stream.read(_CHUNK_BYTES) + stream.readline():
            yield chunk


def write_template(kind: str, size: int, template: Path) -> None:
    """An input that comes once in the day is new each night, and one that repeats stays the same."""
    mesh = synthetic_mesh(6, 1, days=1)
    write_hub(template, mesh, size, 1, 6) if kind == "records" else write_traces(template, mesh, size, 1, None)
    files = list(template.glob("*/*.jsonl"))
    seen = Counter(each for path in files for chunk in _chunks(path) for each in _INPUT.findall(chunk))

    def marked_if_single(found: re.Match[bytes]) -> bytes:
        return found[0] if seen[found[1]] > 1 else b'inputHash":"' + _MARKS + found[1][2:]

    for path in files:
        with path.with_suffix(".template").open("wb") as marked:
            for chunk in _chunks(path):
                marked.write(_INPUT.sub(marked_if_single, _ID.sub(rb"\1" + _MARKS, chunk)))
        path.unlink()


def write_night(number: int, template: Path, out: Path) -> None:
    """Nights count from 1, and there may be 255."""
    digits, days = bytes.maketrans(_MARKS, b"%02x" % number), number - 1
    dates = [(FIRST_DAY + timedelta(each), FIRST_DAY + timedelta(each + days)) for each in (1, 0)]
    for path in template.glob("*/*"):
        (folder := out / path.parent.name).mkdir(parents=True, exist_ok=True)
        if path.suffix != ".template":
            (folder / path.name).write_bytes(path.read_bytes())
            continue
        with (folder / path.name).with_suffix(".jsonl").open("wb") as night:
            for chunk in _chunks(path):
                if path.stem == "spans":
                    text = _SPAN_SECONDS.sub(lambda found: b'UnixNano":"%d' % (int(found[1]) + days * 86_400), chunk)
                else:
                    text = chunk
                    for old, new in dates:
                        text = text.replace(f'At":"{old}'.encode(), f'At":"{new}'.encode())
                night.write(text.translate(digits))


if __name__ == "__main__":
    if sys.argv[1] == "night":
        write_night(int(sys.argv[2]), Path(sys.argv[3]), Path(sys.argv[4]))
    else:
        write_template(sys.argv[1], int(sys.argv[2]), Path(sys.argv[3]))
