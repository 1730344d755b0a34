"""Adds the rows of a reading to a history's shards.

A stored shard is rewritten only if new rows belong with it, if it loses rows or attributes, or if it is small and is
joined with others.
"""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from meshhub.common.settings import Settings
from meshhub.common.times import to_epoch_us
from meshhub.engine.connection import Room
from meshhub.formats.contract import Given
from meshhub.formats.history.layout import BY_WAY_OF_EXPORT, StoredShard
from meshhub.formats.registry import SQL_FORMATS
from meshhub.history.committing import Draft
from meshhub.ingest.batch import Batch
from meshhub.ingest.batch_pool import BatchPool, room_on_disk
from meshhub.ingest.histories import History
from meshhub.ingest.reading import Reading, StoredPart
from meshhub.ingest.workers import workers_for
from meshhub.shards import startup
from meshhub.shards.parts import NumberedPart, numbered_parts, tables_of
from meshhub.shards.plan import Shard, is_light, whole_shard
from meshhub.shards.regrouping import cut_into_shards, stored_parts_touched_by
from meshhub.shards.resolver import Resolver
from meshhub.shards.storing import StoringJob, StoringOutcome, WrittenTables, store

# Each small run leaves a small shard, and every shard slows every query. Once there are this many, they are joined.
MOST_LIGHT_SHARDS = 12


class AddedRows(NamedTuple):
    """All the shards that the history will have, and the numbers of requests that were too old to keep.

    `dropped` were in the history before, and `left_out` came with this run.
    """

    shards: list[StoredShard]
    dropped: int
    left_out: int
    folders: list[Batch]  # These own the new files, so they must be held until the commit.


class RowAdder:
    """Combines the parts of a new reading with the shards that a history already holds."""

    def __init__(self, reading: Reading, history: History, given: Given, settings: Settings, pool: BatchPool) -> None:
        self._reading, self._history, self._given, self._settings, self._pool = reading, history, given, settings, pool
        own = [StoredPart(-1, history, each) for each in history.manifest.shards]
        parts = numbered_parts(reading, settings, pool, own)
        self._new, self._held = parts[: len(parts) - len(own)], parts[len(parts) - len(own) :]
        self._formats = [each for each in SQL_FORMATS if any(each.table in part.rows for part in parts)]
        self._resolver = Resolver(parts, self._formats, given, settings, pool, is_for_history=True)
        self._names: dict[int, str] = {}  # The names of input files, by their numbers in the history.

    def add(self, draft: Draft, cut_off: datetime | None, *, erases_from_all: bool) -> AddedRows:
        """Works out the history's next list of shards, and adds the files of those that are new to the draft.

        `erases_from_all` says that `[attributes] drop` has gained a name, which must be erased from stored shards too.
        """
        reopened = stored_parts_touched_by(self._new, self._held, self._resolver) | self._light_ones_to_join()
        regrouped = [*self._new, *(each for each in self._held if each.number in reopened)]
        new_shards = cut_into_shards(regrouped, self._resolver, startup.SHARD_WEIGHT).shards
        kept, expired, to_trim = self._sort_out(reopened, cut_off, erases_from_all)

        to_store = [*new_shards, *(whole_shard(part) for part, _ in to_trim)]
        folders = [self._pool.new_batch() for _ in to_store]
        outcomes = self._store(to_store, folders, cut_off)
        originals = [*(None for _ in new_shards), *(shard for _, shard in to_trim)]
        for original, folder, (written, _, _) in zip(originals, folders, outcomes, strict=True):
            if original and written and written.counts == original.rows and not erases_from_all:
                kept.append(original)  # It lost nothing, since its old rows all belong to requests that went on later.
            elif written:
                kept.append(self._stored_shard(written, folder, draft))

        dropped_whole = sum(self._history.manifest.requests[each.name] for each in expired)
        return AddedRows(
            shards=sorted(kept, key=lambda each: each.first_start_us),
            dropped=dropped_whole + sum(each.dropped for each in outcomes),
            left_out=sum(each.left_out for each in outcomes),
            folders=folders,
        )

    def _sort_out(
        self, reopened: set[int], cut_off: datetime | None, erases_from_all: bool
    ) -> tuple[list[StoredShard], list[StoredShard], list[tuple[NumberedPart, StoredShard]]]:
        """Divides the shards that are not reopened into those that stay, those that expire, and those to trim."""
        unchanged, expired, to_trim = [], [], []
        cut_us = to_epoch_us(cut_off) if cut_off else -math.inf
        for part, shard in zip(self._held, self._history.manifest.shards, strict=True):
            if part.number in reopened:
                continue
            if shard.last_end_us < cut_us:
                expired.append(shard)
            elif shard.first_end_us < cut_us or (erases_from_all and self._has_attributes(shard)):
                to_trim.append((part, shard))
            else:
                unchanged.append(shard)
        return unchanged, expired, to_trim

    def _has_attributes(self, shard: StoredShard) -> bool:
        return any(each.table in shard.tables for each in self._formats)

    def _light_ones_to_join(self) -> set[int]:
        """Once there are too many light shards, picks the lightest ones that together fit into one full shard."""
        light = sorted((each.weight, each.number) for each in self._held if is_light(each.weight, startup.SHARD_WEIGHT))
        if len(light) < MOST_LIGHT_SHARDS or not any(each.records_and_spans for each in self._new):
            return set()
        totals = itertools.accumulate(weight for weight, _ in light)
        return {number for (_, number), total in zip(light, totals, strict=True) if total <= startup.SHARD_WEIGHT}

    def _store(
        self, shards: Sequence[Shard], folders: Sequence[Batch], cut_off: datetime | None
    ) -> list[StoringOutcome]:
        """Writes each shard's rows into its folder, in parallel."""
        if not shards:
            return []
        settings, pool, parts = self._settings, self._pool, self._resolver.parts
        segments = self._segments({number for each in shards for number in each.parts})
        held, formats = {each.number for each in self._held}, [each.name for each in self._formats]
        with workers_for(settings, (pool.cache or pool).workspace.path) as workers:
            room = Room.of(settings, pool.workspace.path).shared_by(workers.at_once, len(shards))
            futures = []
            for shard, folder in zip(shards, folders, strict=True):
                own = (
                    self._given["segments"][0],
                    [each for number in shard.parts for each in segments.get(number, ())],
                )
                given = self._given | {"segments": own, "being_written": (self._given["being_written"][0], [])}
                tables = tables_of([parts[each] for each in shard.parts])
                erases = bool(settings.config.spans.drop)
                job = StoringJob(
                    shard, tables, held & shard.parts.keys(), formats, given, room, cut_off, erases, folder.folder
                )
                futures.append(workers.executor.submit(store, job))
            with room_on_disk():
                return [each.result() for each in futures]

    def _segments(self, wanted: set[int]) -> Mapping[int, list[tuple[int, int, int, int]]]:
        """The rows of `given.segments` by part, with the files numbered as the history numbers them."""
        by_part: dict[int, list[tuple[int, int, int, int]]] = {}
        for part, piece, (number, name), lines_before in self._pieces(
            [each for each in self._held if each.number in wanted]
        ):
            self._names[number] = name
            by_part.setdefault(part, []).append((part, piece, number, lines_before))
        return by_part

    def _pieces(self, held: Sequence[NumberedPart]) -> Iterator[tuple[int, int, tuple[int, str], int]]:
        """Yields the part, the piece, the file's number and name, and the lines before it, for each piece of a file."""
        for part, files in zip(
            held, self._history.files_of([each.stored.shard for each in held if each.stored]), strict=True
        ):
            yield from ((part.number, piece, file, 0) for piece, file in enumerate(files))
        for segment in self._reading.segments:
            source = self._reading.sources[segment.file_number]
            number = self._history.manifest.files_taken + segment.file_number
            number += BY_WAY_OF_EXPORT if source.export_form in ("duckdb", "parquet") else 0
            yield self._new[segment.part].number, segment.piece, (number, source.name), segment.lines_before

    def _stored_shard(self, rows: WrittenTables, folder: Batch, draft: Draft) -> StoredShard:
        numbers, local = rows.file_numbers, f"{folder.folder}/files.parquet"
        names = pa.table(
            {"piece": range(len(numbers)), "number": numbers, "file": [self._names[each] for each in numbers]}
        )
        with room_on_disk():
            pq.write_table(names, local, compression="zstd")
        files = draft.add(local, "files")
        tables = {table: draft.add(file, table, rows.counts[table]) for table, file in rows.files.items()}
        name = files.path.rpartition("/")[2].partition(".")[0]
        return StoredShard(name=name, tables=tables, files=files, file_count=len(numbers), **rows.times)
