"""Plain passes over a hub, which keep nothing: `passes.py bytes FOLDER` and `passes.py json FOLDER`."""

import json
import sys
from pathlib import Path


def record_files_of(hub: Path) -> list[Path]:
    return sorted(hub.glob("*/*.jsonl"))


def read_bytes(hub: Path) -> None:
    block = bytearray(1024 * 1024)
    for path in record_files_of(hub):
        with path.open("rb", buffering=0) as file:
            while file.readinto(block):
                pass


def parse_lines(hub: Path) -> None:
    for path in record_files_of(hub):
        with path.open("rb") as file:
            for line in file:
                json.loads(line)


if __name__ == "__main__":
    {"bytes": read_bytes, "json": parse_lines}[sys.argv[1]](Path(sys.argv[2]))
