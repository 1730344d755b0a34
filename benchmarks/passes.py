"""Two plain passes over a hub's exports that keep nothing: `passes.py bytes FOLDER` and `passes.py json FOLDER`."""

import json
import sys
from pathlib import Path


def exports_of(hub: Path) -> list[Path]:
    return sorted(hub.glob("*/*.jsonl"))


def read_bytes(hub: Path) -> None:
    block = bytearray(1024 * 1024)
    for path in exports_of(hub):
        with path.open("rb", buffering=0) as export:
            while export.readinto(block):
                pass


def parse_lines(hub: Path) -> None:
    for path in exports_of(hub):
        with path.open("rb") as export:
            for line in export:
                json.loads(line)


if __name__ == "__main__":
    {"bytes": read_bytes, "json": parse_lines}[sys.argv[1]](Path(sys.argv[2]))
