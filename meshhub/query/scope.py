"""What a load left out, which every output that can hold it repeats."""

from typing import Any

import msgspec

from meshhub.hub import Hub
from meshhub.text import counted
from meshhub.version import VERSION
from meshhub.views.catalog import FORMAT_VERSION


def scope_notes(hub: Hub) -> list[str]:
    """For people. None if nothing was left out."""
    notes = [f"Only {hub.window}."] if hub.window else []
    if skipped := _skipped(hub):
        files = ", ".join(f"{file} ({count})" for file, count in skipped.items())
        notes.append(f"Skipped {counted(sum(skipped.values()), 'bad line')}: {files}.")
    return notes


def scope_keys(hub: Hub) -> dict[str, Any]:
    """For a JSON result, spelled as in the inputs of `show --json`."""
    keys = {"window": hub.window, "skippedLines": sum(_skipped(hub).values())}
    return {key: value for key, value in keys.items() if value}


def parquet_metadata(hub: Hub) -> str:
    """The JSON that a Parquet file carries under the key `meshhub`."""
    skipped = _skipped(hub)
    about = {"formatVersion": FORMAT_VERSION, "meshhubVersion": VERSION} | scope_keys(hub)
    return msgspec.json.encode(about | ({"skippedLinesByFile": skipped} if skipped else {})).decode()


def _skipped(hub: Hub) -> dict[str, int]:
    return {each.file: each.skipped_lines for each in hub.core.reading.files if each.skipped_lines}
