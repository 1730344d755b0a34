"""Somebody's traces, repeated up to a size: `python -m benchmarks.traces.repeated TRACES OUT BYTES`.

Each copy has ids of its own and a later time, so that the copies cover as many days as the generator's hubs.
"""

import re
import sys
from pathlib import Path

from benchmarks.generate.clock import DAY_MS, DAYS

_TRACE_ID_START = rb'(?<="traceId":")[0-9a-f]{8}'
_SECONDS = rb'(?<=UnixNano":")\d{10}'
_OTHER_IDS = (b"response", b"conversation", b"session", b"call")
_OTHER_ID_START = b"|".join(rb'(?<=%b\.id","value":\{"stringValue":")' % each for each in _OTHER_IDS)
_VARYING = re.compile(b"(%b)|(%b|%b)" % (_SECONDS, _TRACE_ID_START, _OTHER_ID_START))


def write_repeated(traces: Path, out: Path, size: int) -> None:
    files = {path.stem: path.read_bytes() for path in traces.glob("*.jsonl")}
    if not files:
        sys.exit(f"{traces} has no .jsonl file")
    copies = max(1, size // sum(map(len, files.values())))
    for name, content in files.items():
        (out / name).mkdir(parents=True)
        pieces = _VARYING.split(content)
        times, ids = pieces[1::3], pieces[2::3]
        with (out / name / "spans.jsonl").open("wb") as file:
            for copy in range(copies):
                later_s = copy * DAYS * DAY_MS // 1000 // copies
                pieces[1::3] = [b"%d" % (int(each) + later_s) if each else b"" for each in times]
                pieces[2::3] = [b"" if each is None else b"%08x" % copy for each in ids]
                file.write(b"".join(pieces))


if __name__ == "__main__":
    write_repeated(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
