"""Ten times the spans, far quicker than they are generated: `python -m benchmarks.traces.copies SPANS OUT`."""

import re
import sys
from pathlib import Path

_ID_START = re.compile(rb'("traceId":"|"gen_ai.response.id","value":\{"stringValue":").')


def write_copies(spans: Path, out: Path) -> None:
    """Each copy's ids begin with its own digit, so that none is taken for a span that was sent twice."""
    for path in spans.glob("*/*.jsonl"):
        (folder := out / path.parent.name).mkdir(parents=True, exist_ok=True)
        pieces = _ID_START.sub(lambda found: found[1] + b"\0", path.read_bytes()).split(b"\0")
        for digit in range(10):
            (folder / f"{digit}-{path.name}").write_bytes((b"%d" % digit).join(pieces))


if __name__ == "__main__":
    write_copies(Path(sys.argv[1]), Path(sys.argv[2]))
