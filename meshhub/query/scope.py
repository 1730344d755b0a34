"""What a load left out, which every output that can hold it repeats."""

from typing import Any

import msgspec

from meshhub.common.text import counted
from meshhub.common.version import VERSION
from meshhub.dataset import Dataset
from meshhub.formats.database.layout import FORMAT_VERSION


def scope_notes(dataset: Dataset) -> list[str]:
    """For people. None if nothing was left out."""
    notes = [f"Only {dataset.window}."] if dataset.window else []
    if dataset.narrowing:
        notes.append(f"Narrowed to {dataset.narrowing}.")
    if skipped := _skipped(dataset):
        files = ", ".join(f"{file} ({count})" for file, count in skipped.items())
        notes.append(f"Skipped {counted(sum(skipped.values()), 'bad line')}: {files}.")
    return notes


def missing_lines(dataset: Dataset) -> list[str]:
    """Warnings for whoever reads `raw_records`."""
    return [
        f"{source.name}: {counted(count, 'execution')} kept without --raw-records, and so not in raw_records"
        for source, export in dataset.reading.exports.items()
        if (count := export.records_without_lines) > 0
    ] + [
        f"{history.name}: a history keeps no whole lines, so none of its executions is in raw_records"
        for history in dataset.reading.histories.values()
    ]


def scope_keys(dataset: Dataset) -> dict[str, Any]:
    """For a JSON result, spelled as in the inputs of `show --json`."""
    keys = {"window": dataset.window, "narrowing": dataset.narrowing, "skippedLines": sum(_skipped(dataset).values())}
    return {key: value for key, value in keys.items() if value}


def parquet_metadata(dataset: Dataset) -> str:
    """The JSON that a Parquet file carries under the key `meshhub`."""
    skipped = _skipped(dataset)
    about = {"formatVersion": FORMAT_VERSION, "meshhubVersion": VERSION} | scope_keys(dataset)
    return msgspec.json.encode(about | ({"skippedLinesByFile": skipped} if skipped else {})).decode()


def _skipped(dataset: Dataset) -> dict[str, int]:
    return {each.file: each.skipped_lines for each in dataset.files if each.skipped_lines}
