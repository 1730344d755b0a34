"""Reads a file of signals in batches of bounded size. Its content tells whether it is JSON Lines or CSV."""

import itertools
from collections.abc import Iterator
from pathlib import Path

import msgspec

from meshhub.common import limits
from meshhub.common.errors import InputError
from meshhub.signals.events import Batch, Signal
from meshhub.signals.reading.fields import parsed, signal_of
from meshhub.signals.reading.spreadsheet import Mark, csv_signals
from meshhub.signals.reading.text import lines_of, name_of, schema_fault

_BATCH_BYTES = 8 * limits.MIB
_RECORD_BYTES = 150  # The rough size of a record, without its device and class.


def batches_of(path: Path, mark: Mark | None = None) -> Iterator[Batch]:
    name = name_of(path)
    signals: list[Signal] = []
    lines: list[int] = []
    size = 0
    for line, signal in _signals(lines_of(path), name, mark):
        signals.append(signal)
        lines.append(line)
        size += _RECORD_BYTES + len(signal.device_id) + len(signal.signal_class)
        if size >= _BATCH_BYTES:
            yield _batch(signals, lines, name)
            signals, lines, size = [], [], 0
    yield _batch(signals, lines, name)


def _batch(signals: list[Signal], lines: list[int], name: str) -> Batch:
    return Batch(signals, lambda index: f"{name}: line {lines[index]}")


def _signals(lines: Iterator[str], name: str, mark: Mark | None) -> Iterator[tuple[int, Signal]]:
    for number, line in enumerate(lines, 1):
        if start := line.lstrip():
            rest = itertools.chain([line], lines)
            if start.startswith("[") and start[1:].lstrip()[:1] in ("", "{", "]"):
                raise schema_fault(f"{name} is a JSON array: write one signal a line, as `jq -c '.[]'` does")
            return _json_signals(rest, name, number) if start[0] == "{" else csv_signals(rest, name, number, mark)
    return iter(())


def _json_signals(lines: Iterator[str], name: str, first_line: int) -> Iterator[tuple[int, Signal]]:
    decode = msgspec.json.Decoder(Signal).decode
    for number, line in enumerate(lines, first_line):
        try:
            yield number, decode(line)
        except (msgspec.DecodeError, RecursionError):
            # The slower parser names the fault. It also accepts `2.0`, and a byte order mark where files were joined.
            line = line.lstrip("\ufeff")
            if line.strip():
                place = f"{name}: line {number}"
                yield number, signal_of(_parsed_line(line, place), place)


def _parsed_line(line: str, place: str) -> object:
    try:
        return parsed(line, place)
    except InputError:
        if line.strip() == "{":
            raise schema_fault(
                f"{place} begins pretty-printed JSON: write one signal a line, as `jq -c` does"
            ) from None
        if line.startswith("{") and not line.endswith(("\n", "\r", "}")):
            raise schema_fault(f"{place} is cut off: the file ends in the middle of a signal") from None
        raise
