"""The small tables that a shard's SQL is given. They say nothing of files that it has no rows of."""

from collections.abc import Sequence
from typing import Any

from meshhub.formats.contract import Given, SqlFormat
from meshhub.shards.kits import Scope
from meshhub.shards.plan import Shard

# Only queries over the whole hub read these, so a change in them resolves no shard again.
_OF_THE_HUB = ("teams", "workflow_evals", "radar_thresholds")


def given_to_shard(given: Given, shard: Shard, formats: Sequence[SqlFormat], scope: Scope) -> Given:
    """Its files are numbered from 0, in their order, which is all that the choice between two copies needs."""
    segments = [each for each in given["segments"][1] if each[0] in shard.parts]
    files = {number: rank for rank, number in enumerate(sorted({each[2] for each in segments}))}
    rows: dict[str, Sequence[Sequence[Any]]] = {
        "segments": sorted((part, piece, files[file], lines_before) for part, piece, file, lines_before in segments),
        "being_written": [(files[file], since) for file, since in given["being_written"][1] if file in files],
        "time_window": [(scope.since or "-infinity", scope.until or "infinity")],
        "tenants": [(each,) for each in scope.tenants],
        "focus": [(each,) for each in scope.focus],
        **{f"{each.name}_told": [lesson for name, lesson in scope.told if name == each.name] for each in formats},
    }
    return {name: (columns, rows.get(name, own)) for name, (columns, own) in given.items() if name not in _OF_THE_HUB}
