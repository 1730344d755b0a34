"""Describes what was left out of the inputs, by a time window, narrowing or bad lines, so that outputs can say so."""

from typing import Any

import msgspec

from meshhub.common.text import counted
from meshhub.common.version import VERSION
from meshhub.dataset import Dataset
from meshhub.formats.database.layout import FORMAT_VERSION


def scope_notes(dataset: Dataset) -> list[str]:
    """Sentences that say what was left out. The list is empty if nothing was."""
    notes = [f"Only {dataset.window}."] if dataset.window else []
    if dataset.narrowing:
        notes.append(f"Narrowed to {dataset.narrowing}.")
    if skipped := _skipped(dataset):
        files = ", ".join(f"{file} ({count})" for file, count in skipped.items())
        notes.append(f"Skipped {counted(sum(skipped.values()), 'bad line')}: {files}.")
    return notes


def missing_lines(dataset: Dataset) -> list[str]:
    """Warnings about executions that `raw_records` lacks, because their export or history kept no original lines."""
    return [
        f"{source.name}: {counted(count, 'execution')} kept without --raw-records, and so not in raw_records"
        for source, export in dataset.reading.exports.items()
        if (count := export.records_without_lines) > 0
    ] + [
        f"{history.name}: a history keeps no whole lines, so none of its executions is in raw_records"
        for history in dataset.reading.histories.values()
    ]


def scope_keys(dataset: Dataset) -> dict[str, Any]:
    """What was left out, as keys for a JSON result. They have the same names as under `inputs` in `show --json`."""
    keys = {"window": dataset.window, "narrowing": dataset.narrowing, "skippedLines": sum(_skipped(dataset).values())}
    return {key: value for key, value in keys.items() if value}


def parquet_metadata(dataset: Dataset) -> str:
    """The JSON that a Parquet file carries under the key `meshhub`."""
    skipped = _skipped(dataset)
    about = {"formatVersion": FORMAT_VERSION, "meshhubVersion": VERSION} | scope_keys(dataset)
    return msgspec.json.encode(about | ({"skippedLinesByFile": skipped} if skipped else {})).decode()


def _skipped(dataset: Dataset) -> dict[str, int]:
    return {each.file: each.skipped_lines for each in dataset.files if each.skipped_lines}
