"""Cuts the hub's `given.*` tables down to what one shard needs.

These tables are part of the key under which a shard's results are cached. So they must not mention files that the shard
has no rows from, or every new file would make every shard be resolved again.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from meshhub.common.settings import Settings
from meshhub.formats.contract import Given, SqlFormat
from meshhub.formats.registry import SQL_FORMATS
from meshhub.ingest.reading import StoredPart
from meshhub.shards.kits import Kit, Scope
from meshhub.shards.plan import Shard

# Only queries over the whole hub read these tables, so shards are not given them.
_OF_THE_HUB = ("teams", "workflow_evals", "radar_thresholds")
_OF_CONDITIONS = ("conditions", "teams_in_conditions")


class GivenToShards:
    """Makes each shard's `given.*` tables from the hub's.

    The hub's tables are read anew at each call, so the caller may still change any of them except `segments`.
    """

    def __init__(self, given: Given, formats: Sequence[SqlFormat], settings: Settings) -> None:
        self._given, self._formats = given, formats
        self._unread = {name for each in SQL_FORMATS if each not in formats for name in each.given(settings)}
        self._segments: defaultdict[int, list[Sequence[int]]] = defaultdict(list)
        for segment in given["segments"][1]:
            self._segments[segment[0]].append(segment)

    def of(self, shard: Shard, scope: Scope, stored: StoredPart | None) -> Given:
        """The tables with which a shard is resolved. `stored` is set if the shard is exactly one of a history's.

        The shard's files are renumbered from 0. Only their order matters, since it breaks ties between two copies.
        """
        if stored:  # A stored shard's pieces are already numbered that way.
            [part] = shard.parts
            return self._tables(scope, [(part, each, each, 0) for each in range(stored.shard.file_count)], [])
        segments = [each for part in shard.parts for each in self._segments[part]]
        files = {number: rank for rank, number in enumerate(sorted({each[2] for each in segments}))}
        return self._tables(
            scope,
            sorted((part, piece, files[file], lines_before) for part, piece, file, lines_before in segments),
            [(files[file], since) for file, since in self._given["being_written"][1] if file in files],
        )

    def bearing_on(self, kit: Kit, shard: Shard, scope: Scope, stored: StoredPart | None) -> Given:
        """The tables that can affect the rows of `kit`, and so belong in its cache key.

        A stored shard's list of files is left out, since the shard's name already stands for it.
        """
        if not kit.reads_settings:
            return {}
        tables = self._tables(kit.narrowed(scope), [], []) if stored else self.of(shard, kit.narrowed(scope), None)
        return {name: each for name, each in tables.items() if name not in self._unread}

    def _tables(self, scope: Scope, segments: Sequence[Sequence[Any]], being_written: Sequence[Sequence[Any]]) -> Given:
        rows: dict[str, Sequence[Sequence[Any]]] = {
            "segments": segments,
            "being_written": being_written,
            "time_window": [(scope.since or "-infinity", scope.until or "infinity")],
            "tenants": [(each,) for each in scope.tenants],
            **({} if scope.follows_conditions else dict.fromkeys(_OF_CONDITIONS, ())),
            "focus": [(each,) for each in scope.focus],
            **{
                f"{each.name}_told": [lesson for name, lesson in scope.told if name == each.name]
                for each in self._formats
            },
        }
        return {
            name: (columns, rows.get(name, own))
            for name, (columns, own) in self._given.items()
            if name not in _OF_THE_HUB
        }
