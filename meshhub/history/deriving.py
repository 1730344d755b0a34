"""Computes the kits of a history's shards and stores them, so that readers do not have to resolve the shards.

A shard whose stored kits still have the right key is not resolved again.
"""

import contextlib
from collections.abc import Sequence
from typing import NamedTuple

from meshhub.analysis.given import given_tables
from meshhub.common.settings import Settings
from meshhub.engine.connection import Room, literal
from meshhub.engine.engine import Engine
from meshhub.engine.startup import start_engine
from meshhub.formats.history.layout import Derived, StoredFile, StoredKit, StoredShard
from meshhub.formats.registry import SQL_FORMATS
from meshhub.history.committing import Draft
from meshhub.ingest.batch import Batch
from meshhub.ingest.batch_pool import BatchPool, room_on_disk
from meshhub.ingest.histories import History
from meshhub.ingest.reading import Reading, StoredPart
from meshhub.shards import startup
from meshhub.shards.kits import Kit
from meshhub.shards.merging import Shards
from meshhub.shards.parts import numbered_parts
from meshhub.shards.resolver import ResolvedKit, Resolver
from meshhub.shards.writing import write_parquet


class Derivation(NamedTuple):
    """The derived fields of the next manifest. `executions` and `requests` are counts by the shard's name."""

    derived: Derived
    executions: dict[str, int]
    requests: dict[str, int]
    folders: list[Batch]  # These own the new files, so they must be held until the commit.


def derive(
    shards: Sequence[StoredShard], history: History, settings: Settings, pool: BatchPool, draft: Draft
) -> Derivation:
    """Resolves the shards exactly as a reader without options would, so that such a reader arrives at the same keys."""
    outcome = Derivation(
        Derived(kits={each.name: {} for each in shards}, summaries={}), {}, {}, [pool.temporary_batch()]
    )
    if not shards:
        return outcome
    reading = Reading(stored=[StoredPart(place, history, each) for place, each in enumerate(shards)])
    given, formats = given_tables(reading, settings, {}), reading.sql_formats()
    resolver = Resolver(numbered_parts(reading, settings, pool), formats, given, settings, pool, is_for_history=True)
    merged, room = Shards(resolver, given, startup.SHARD_WEIGHT), Room.of(settings, pool.workspace.path)
    with contextlib.closing(
        start_engine(merged.parts_in_window, [each.name for each in formats], given, room)
    ) as engine:
        merged.provide(engine)
        deriver = _Deriver(engine, resolver, history, draft, outcome)
        kits = resolver.kits
        for kit in kits.stored:
            deriver.keep(kit, merged.resolved(engine, kit))
        deriver.count(merged.resolved(engine, kits.facts))
        if settings.environment not in (None, history.manifest.environment):
            for each in SQL_FORMATS:
                each.remarks(engine, settings)  # This raises if no span has that environment.
    return outcome


class _Deriver:
    """Fills in a `Derivation`, one kit at a time."""

    def __init__(self, engine: Engine, resolver: Resolver, history: History, draft: Draft, outcome: Derivation) -> None:
        self._engine, self._resolver, self._draft, self._outcome = engine, resolver, draft, outcome
        self._before = history.manifest

    def keep(self, kit: Kit, resolved: Sequence[ResolvedKit]) -> None:
        """Enters one kit of all the shards in the outcome, and adds the files that are new to the draft."""
        for each in resolved:
            assert each.stored
            entry = self._new_entry(kit, each.key, each.batch) if each.batch else each.stored.kits[kit.name]
            self._outcome.derived.kits[each.stored.shard.name][kit.name] = entry
        if kit.is_of_every_shard:
            self._outcome.derived.summaries.update(self._summaries(kit, resolved))

    def _new_entry(self, kit: Kit, key: str, batch: Batch) -> StoredKit:
        """The manifest's entry for a kit that was just resolved. It lists no files if the summaries hold its rows."""
        self._outcome.folders.append(batch)
        checksums = {} if kit.is_of_every_shard else batch.parts[0].checksums
        files = {name: self._draft.add(batch.file_of(0, name), name, checksum=each) for name, each in checksums.items()}
        return StoredKit(key, files)

    def _summaries(self, kit: Kit, resolved: Sequence[ResolvedKit]) -> dict[str, StoredFile]:
        """One file for each of the kit's relations, with the rows of all shards.

        The old ones stay if nothing changed.
        """
        if len(resolved) == len(self._before.shards) and not any(each.batch for each in resolved):
            return {relation: self._before.derived.summaries[relation] for relation in kit.relations}
        return {relation: self._summary(kit, relation, resolved) for relation in kit.relations}

    def _summary(self, kit: Kit, relation: str, resolved: Sequence[ResolvedKit]) -> StoredFile:
        names = ", ".join(literal(each.stored.shard.name) for each in resolved if each.stored)
        rows = self._resolver.rows_of(kit, relation, resolved)
        local = self._outcome.folders[0].file_of(0, relation)
        with room_on_disk():
            query = f"select * exclude (shard), ([{names}])[shard + 1] as shard_name from ({rows})"
            write_parquet(self._engine, query, local, is_for_history=True)
        return self._draft.add(local, relation)

    def count(self, facts: Sequence[ResolvedKit]) -> None:
        """Enters the number of executions and requests of each shard. Only newly resolved shards are counted again."""
        names = [each.stored.shard.name for each in facts if each.stored]
        self._outcome.executions.update({name: self._before.executions.get(name, 0) for name in names})
        self._outcome.requests.update({name: self._before.requests.get(name, 0) for name in names})
        if new := {name: each for name, each in zip(names, facts, strict=True) if each.batch}:
            rows = self._resolver.rows_of(self._resolver.kits.facts, "marts.own_spend", list(new.values()))
            self._engine.provide_query("shards.own_spend", rows)
            counts = {place: both for place, *both in self._engine.tuples("shards/counts")}
            for place, name in enumerate(new):
                self._outcome.executions[name], self._outcome.requests[name] = counts.get(place, (0, 0))
