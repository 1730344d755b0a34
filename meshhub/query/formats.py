"""Writes a query's result as a table, Markdown, CSV, TSV or JSON, a batch at a time, so that any size fits."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import msgspec
from duckdb import DuckDBPyRelation

from meshhub.common.columns import Columns, terminal_width
from meshhub.common.errors import UsageError
from meshhub.common.escaping import csv_field, markdown_table, markdown_text
from meshhub.common.text import counted, printable
from meshhub.query.cells import Cells, Kind, TextResult

_WIDEST_PADDING = 80  # A longer cell overflows its column instead of widening every other row.
_NULL = "NULL"
_SEPARATORS = {"csv": ",", "tsv": "\t"}
_NOT_FINITE = {"nan", "-nan", "inf", "-inf"}
_STRING_OR_NOT_FINITE = re.compile(r'("[^"\\]*+(?:\\.[^"\\]*+)*+")|-?(?:NaN|Infinity)')
_CONTROLS_THAT_JSON_ALLOWS = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_FORMS = {
    ".csv": "csv", ".tsv": "tsv", ".tab": "tsv", ".json": "json", ".jsonl": "jsonl", ".ndjson": "jsonl",
    ".md": "markdown", ".markdown": "markdown", ".parquet": "parquet", ".pq": "parquet",
}  # fmt: skip
_NOT_WRITTEN = {
    ".xlsx .xlsm .xlsb .xls .ods .numbers": "a workbook: name it *.csv, which a spreadsheet opens",
    ".duckdb .ddb .db .sqlite .sqlite3": "a database: name it *.parquet, or use `meshhub export`",
    ".arrow .feather .ipc .avro .orc .pkl .pickle": "that format: name it *.parquet",
    ".gz .zst .bz2 .xz .zip .tar .tgz .7z": "compressed text: name it *.parquet, or pipe --format csv on",
    ".html .htm .xml .yaml .yml .toml .pdf .docx": "that format: name it *.md or *.json",
}


def pieces(relation: DuckDBPyRelation, form: str, *, notes: Sequence[str], on_terminal: bool) -> Iterator[str]:
    """Formats a result, and yields it as pieces of text. `notes` are printed under a table.

    On a terminal, a table wraps to its width, and control characters in CSV are escaped.
    """
    if form == "table" and relation.columns == ["explain_key", "explain_value"]:
        return (_joined(map(printable, plan.splitlines())) for _, plan in relation.fetchall())
    result = TextResult(relation)
    if form in _SEPARATORS:
        return _separated(result, _SEPARATORS[form], on_terminal)
    if form in ("json", "jsonl"):
        return _json_array(result) if form == "json" else map(_joined, _json_rows(result))
    if form == "markdown":
        return _markdown(result, notes)
    return _table(result, notes, terminal_width() if on_terminal else None)


def _joined(lines: Iterable[str]) -> str:
    return "\n".join([*lines, ""])


def _table(result: TextResult, notes: Sequence[str], width: int | None) -> Iterator[str]:
    names, right = [printable(name) for name in result.names], _number_columns(result)
    layout, count = None, 0
    for batch in result.batches():
        rows = list(
            zip(*([_NULL if cell is None else printable(cell) for cell in each] for each in batch), strict=True)
        )
        if layout is None:  # The first batch sets the column widths for all rows.
            layout = Columns(names, rows, right, width, _WIDEST_PADDING)
            yield _joined(layout.heading(ruled=True))
        count += len(rows)
        yield _joined(line for row in rows for line in layout.lines(row))
    heading = [] if layout else Columns(names, [], right, width).heading(ruled=True)
    yield _joined([*heading, f"({counted(count, 'row')})", *map(printable, notes)])


def _number_columns(result: TextResult) -> set[int]:
    return {number for number, kind in enumerate(result.kinds) if kind == "number"}


def _markdown(result: TextResult, notes: Sequence[str]) -> Iterator[str]:
    batches = result.batches()
    header = markdown_table(result.names, [], _number_columns(result))
    yield _joined(header)
    for batch in batches:
        rows = zip(*([cell or "" for cell in cells] for cells in batch), strict=True)
        yield _joined(markdown_table(result.names, rows)[len(header) :])
    yield "".join(f"\n{markdown_text(note)}\n" for note in notes)


def _separated(result: TextResult, separator: str, on_terminal: bool) -> Iterator[str]:
    def field(text: str) -> str:
        return csv_field(text, for_terminal=on_terminal)

    batches = result.batches()
    yield _joined([separator.join(map(field, result.names))])
    for batch in batches:
        columns = [
            _converted(cells, field if kind in ("text", "json") else str, "")
            for kind, cells in zip(result.kinds, batch, strict=True)
        ]
        yield _joined(map(separator.join, zip(*columns, strict=True)))


def _converted(cells: Cells, convert: Callable[[str], str], null: str) -> list[str]:
    """Most columns repeat a few values, so each is converted once."""
    converted = {cell: null if cell is None else convert(cell) for cell in set(cells)}
    return [converted[cell] for cell in cells]


def _json_array(result: TextResult) -> Iterator[str]:
    lead = "[\n"
    for rows in _json_rows(result):
        yield lead + ",\n".join(rows)
        lead = ",\n"
    yield "[]\n" if lead == "[\n" else "\n]\n"


def _json_rows(result: TextResult) -> Iterator[list[str]]:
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


def form_by_ending(file: str) -> str:
    """The format that a file's name asks for, so that no file holds something other than its name says.

    A name that promises no format, such as `result.txt`, gets a table.
    """
    ending = Path(file).suffix.lower()
    for endings, advice in _NOT_WRITTEN.items():
        if ending in endings.split():
            raise UsageError("usage.option-value", f"--out {file}: meshhub sql does not write {advice}")
    return _FORMS.get(ending, "table")
