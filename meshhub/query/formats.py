"""A result in each text format, in pieces, so that its size does not matter. Users' text stays text in all of them."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

import msgspec
from duckdb import DuckDBPyRelation
from rich.cells import cell_len

from meshhub.common.escaping import markdown_table, markdown_text, spreadsheet_text
from meshhub.common.text import counted, printable
from meshhub.query.cells import Cells, Kind, Spelled

_WIDEST_PADDING = 80  # one long cell runs on, and does not widen every other row
_NULL = "NULL"
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]|^$')  # a spreadsheet may split at a semicolon or a tab as well
_NOT_FINITE = {"nan", "-nan", "inf", "-inf"}
_STRING_OR_NOT_FINITE = re.compile(r'("[^"\\]*+(?:\\.[^"\\]*+)*+")|-?(?:NaN|Infinity)')
_CONTROLS_THAT_JSON_ALLOWS = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def pieces(relation: DuckDBPyRelation, form: str, *, notes: Sequence[str], on_terminal: bool) -> Iterator[str]:
    """`notes` go under the formats that people read. CSV keeps its control characters unless it is `on_terminal`."""
    if form == "table" and relation.columns == ["explain_key", "explain_value"]:
        return (_joined(map(printable, plan.splitlines())) for _, plan in relation.fetchall())
    result = Spelled(relation)
    if form == "csv":
        return _csv(result, on_terminal)
    if form in ("json", "jsonl"):
        return _json_array(result) if form == "json" else map(_joined, _json_rows(result))
    return _markdown(result, notes) if form == "markdown" else _table(result, notes)


def _joined(lines: Iterable[str]) -> str:
    return "\n".join([*lines, ""])


def _table(result: Spelled, notes: Sequence[str]) -> Iterator[str]:
    names = [printable(name) for name in result.names]
    widths, rows = [cell_len(name) for name in names], 0

    def line(cells: Iterable[str]) -> str:
        padded = (
            gap + cell if kind == "number" else cell + gap
            for cell, kind, width in zip(cells, result.kinds, widths, strict=True)
            for gap in [" " * (width - _width(cell))]
        )
        return "  ".join(padded).rstrip()

    def header() -> str:
        return _joined([line(names), line("-" * width for width in widths)])

    for batch in result.batches():
        columns = [[_NULL if cell is None else printable(cell) for cell in cells] for cells in batch]
        if not rows:  # later rows keep the widths of the first batch
            widest = (min(_WIDEST_PADDING, max(map(_width, cells), default=0)) for cells in columns)
            widths = list(map(max, widths, widest))
            yield header()
        rows += len(columns[0])
        yield _joined(map(line, zip(*columns, strict=True)))
    yield ("" if rows else header()) + _joined([f"({counted(rows, 'row')})", *map(printable, notes)])


def _width(text: str) -> int:
    return len(text) if text.isascii() else cell_len(text)


def _markdown(result: Spelled, notes: Sequence[str]) -> Iterator[str]:
    batches = result.batches()
    header = markdown_table(result.names, [], [number for number, kind in enumerate(result.kinds) if kind == "number"])
    yield _joined(header)
    for batch in batches:
        rows = zip(*([cell or "" for cell in cells] for cells in batch), strict=True)
        yield _joined(markdown_table(result.names, rows)[len(header) :])
    yield "".join(f"\n{markdown_text(note)}\n" for note in notes)


def _csv(result: Spelled, on_terminal: bool) -> Iterator[str]:
    def field(text: str) -> str:
        text = printable(spreadsheet_text(text)) if on_terminal else spreadsheet_text(text)
        return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text

    batches = result.batches()
    yield _joined([",".join(map(field, result.names))])
    for batch in batches:
        columns = [
            _converted(cells, field if kind in ("text", "json") else str, "")
            for kind, cells in zip(result.kinds, batch, strict=True)
        ]
        yield _joined(map(",".join, zip(*columns, strict=True)))


def _converted(cells: Cells, convert: Callable[[str], str], null: str) -> list[str]:
    """Most columns repeat a few values, so each is converted once."""
    converted = {cell: null if cell is None else convert(cell) for cell in set(cells)}
    return [converted[cell] for cell in cells]


def _json_array(result: Spelled) -> Iterator[str]:
    lead = "[\n"
    for rows in _json_rows(result):
        yield lead + ",\n".join(rows)
        lead = ",\n"
    yield "[]\n" if lead == "[\n" else "\n]\n"


def _json_rows(result: Spelled) -> Iterator[list[str]]:
    keys = (_json_text(name).replace("%", "%%") for name in result.names)
    template = "{" + ",".join(f"{key}:%s" for key in keys) + "}"
    for batch in result.batches():
        columns = [_converted(cells, _AS_JSON[kind], "null") for kind, cells in zip(result.kinds, batch, strict=True)]
        yield [template % row for row in zip(*columns, strict=True)]


def _json_text(text: str) -> str:
    return _without_controls(msgspec.json.encode(text).decode())


def _json_number(text: str) -> str:
    # DuckDB leaves out the zero of a decimal that has no room for whole digits.
    return "null" if text in _NOT_FINITE else re.sub(r"^(-?)\.", r"\g<1>0.", text) if "." in text[:2] else text or "0"


def _json_value(text: str) -> str:
    if "NaN" in text or "Infinity" in text:
        text = _STRING_OR_NOT_FINITE.sub(lambda found: found[1] or "null", text)
    return _without_controls(text)


def _without_controls(encoded: str) -> str:
    return _CONTROLS_THAT_JSON_ALLOWS.sub(lambda found: json.dumps(found[0]).strip('"'), encoded)


_AS_JSON: dict[Kind, Callable[[str], str]] = {
    "number": _json_number,
    "flag": str,
    "time": _json_text,
    "json": _json_value,
    "text": _json_text,
}
