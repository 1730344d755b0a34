"""Gives a hub's engine the relations of its shards, resolving only those shards that are not kept from earlier."""

import functools
import hashlib
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor, Future
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import msgspec

from meshhub.common.fingerprint import release
from meshhub.common.settings import Settings
from meshhub.engine.background import Once
from meshhub.engine.connection import Room
from meshhub.engine.engine import Engine
from meshhub.engine.parts import PartTables, scan_of
from meshhub.engine.startup import start_engine
from meshhub.formats.contract import Given, SqlFormat
from meshhub.ingest.batch import Batch, Part
from meshhub.ingest.batch_pool import BatchPool, room_on_disk
from meshhub.ingest.workers import workers_for
from meshhub.shards import plan
from meshhub.shards.given import given_to_shard
from meshhub.shards.kits import Kit, Scope, kits_of
from meshhub.shards.parts import NumberedPart
from meshhub.shards.plan import Shard
from meshhub.shards.resolving import Job, resolve

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_BEFORE_ALL = datetime.min.replace(tzinfo=UTC)


class _Task(NamedTuple):
    """A job that is under way, with the batch that each of its kits goes to, by that kit's key."""

    job: Job
    kits: Mapping[str, Kit]
    batches: Mapping[str, Batch]
    future: Future[dict[str, int]]


class Shards:
    """Nothing is planned or resolved until a query needs it."""

    def __init__(
        self,
        parts: Sequence[NumberedPart],
        formats: Sequence[SqlFormat],
        given: Given,
        settings: Settings,
        pool: BatchPool,
        most_weight: int,
    ) -> None:
        self._parts = {each.number: each for each in parts}
        self._formats, self._given, self._settings, self._pool = formats, given, settings, pool
        self._most_weight = most_weight
        self._kits = kits_of(formats)
        # Queries may come from several threads, and each of these is worked out by the first that asks.
        self._planned: Once[list[Shard]] = Once()
        self._resolved: Once[list[Batch]] = Once()
        self._lessons_told: Once[None] = Once()
        self._batches: dict[str, Batch] = {}
        self._told: dict[int, list[tuple[str, Sequence[object]]]] = {}

    def provide(self, engine: Engine) -> None:
        for kit in self._kits:
            for relation in kit.relations:
                engine.provide(relation, functools.partial(self._create_view, engine, kit, relation))

    def parts_in_window(self) -> dict[int, PartTables]:
        reached = {number for each in self._in_window() for number in self._plan()[each].parts}
        return {number: part.tables for number, part in self._parts.items() if number in reached}

    def _plan(self) -> list[Shard]:
        return self._planned.get("plan", self._kept_or_new_plan)

    def _kept_or_new_plan(self) -> list[Shard]:
        parts = sorted(self._parts.values())
        cache = self._pool.cache if all(each.is_lasting for each in parts) else None
        question = msgspec.msgpack.encode(
            [release(), "plan", self._most_weight, plan.TICK_US, [each[:2] for each in parts]]
        )
        if cache and (kept := cache.recall(question)):
            return msgspec.msgpack.decode(kept, type=list[Shard])
        tables = {each.number: each.tables for each in parts}
        engine = start_engine(
            lambda: tables, self._format_names, {}, Room.of(self._settings, self._pool.workspace.path)
        )
        try:
            shards = plan.plan_shards(engine, self._format_names, parts, self._most_weight)
        finally:
            engine.close()
        if cache:
            cache.remember(question, msgspec.msgpack.encode(shards))
        return shards

    @property
    def _format_names(self) -> list[str]:
        return [each.name for each in self._formats]

    def _in_window(self) -> list[int]:
        """The numbers of the shards that the window reaches. If there are none, one still gives the columns."""
        since, until = self._settings.since, self._settings.until
        reached = [
            number
            for number, shard in enumerate(self._plan())
            if not (since and _time(shard.last_us) < since) and not (until and _time(shard.first_us) >= until)
        ]
        return reached or [len(self._plan()) - 1]

    def _scope(self, number: int) -> Scope:
        """A bound of the window that cuts nothing from this shard is left out, so that its earlier results serve."""
        shard, since, until = self._plan()[number], self._settings.since, self._settings.until
        first, last = _time(shard.first_us), _time(shard.last_us)
        return Scope(
            since if since and since > first else None,
            None if not until or until > last else until if until > first else _BEFORE_ALL,
            sorted(self._settings.tenants),
            [name for (name,) in self._given["focus"][1]],
            self._told.get(number, ()),
        )

    def _create_view(self, engine: Engine, kit: Kit, relation: str) -> None:
        """A lesson also says which shard it is from."""
        batches = self._resolved.get(kit.name, functools.partial(self._batches_of, engine, kit))
        scan = scan_of(each.file_of(0, relation) for each in batches)
        columns = "*, file_index::int as shard" if kit is self._kits.lessons else "*"
        with engine.connection() as connection:
            connection.execute(f"create view {relation} as select {columns} from {scan}")

    def _batches_of(self, engine: Engine, kit: Kit) -> list[Batch]:
        if "told" in kit.depends_on:
            self._lessons_told.get("told", functools.partial(self._tell, engine))
        numbers = range(len(self._plan())) if kit.is_of_every_shard else self._in_window()
        self._resolve({number: self._missing(number, kit) for number in numbers})
        return [self._batches[self._key(number, kit)] for number in numbers]

    def _tell(self, engine: Engine) -> None:
        """Each shard was resolved on what it saw itself. The few for which that is not enough are resolved again."""
        for each in self._formats:
            for number, *lesson in engine.tuples(f"sources/{each.name}/lessons_for_shards"):
                self._told.setdefault(number, []).append((each.name, lesson))

    def _missing(self, number: int, kit: Kit) -> dict[str, Kit]:
        """By key, the kits to make of a shard now. The usual ones come along, since it is read and resolved anyway."""
        if self._is_kept(self._key(number, kit)):
            return {}
        usual = [self._kits.facts, self._kits.census] if number in self._in_window() else []
        keyed = {self._key(number, each): each for each in (kit, *usual)}
        return {key: each for key, each in keyed.items() if not self._is_kept(key)}

    def _is_kept(self, key: str) -> bool:
        if key not in self._batches and (batch := self._pool.derived(key)):
            self._batches[key] = batch
        return key in self._batches

    def _key(self, number: int, kit: Kit) -> str:
        """A digest of all that the kit's rows depend on."""
        shard = self._plan()[number]
        given = given_to_shard(self._given, shard, self._formats, kit.narrowed(self._scope(number)))
        parts = [self._parts[each].identity for each in shard.parts]
        traits = msgspec.msgpack.encode([release(), kit, shard, parts, given])
        return hashlib.blake2b(traits, digest_size=16).hexdigest()

    def _resolve(self, wanted: Mapping[int, Mapping[str, Kit]]) -> None:
        if not any(wanted.values()):
            return
        with workers_for(self._settings, (self._pool.cache or self._pool).workspace.path) as workers:
            room = Room.of(self._settings, self._pool.workspace.path).shared_by(
                workers.at_once, sum(map(bool, wanted.values()))
            )
            tasks = [
                self._start(workers.executor, self._job(number, room), kits) for number, kits in wanted.items() if kits
            ]
            for task in tasks:
                self._finish(task)
        self._pool.trim_cache()

    def _job(self, number: int, room: Room) -> Job:
        shard = self._plan()[number]
        given = given_to_shard(self._given, shard, self._formats, self._scope(number))
        parts = {each: self._parts[each].tables for each in shard.parts}
        facts = self._batches.get(self._key(number, self._kits.facts))
        return Job(shard, parts, self._format_names, given, room, facts.tables_of(0) if facts else {}, {})

    def _start(self, executor: Executor, job: Job, kits: Mapping[str, Kit]) -> _Task:
        batches = {key: self._pool.new_batch() for key in kits}
        return _Task(job, kits, batches, executor.submit(resolve, _writing(job, kits, batches)))

    def _finish(self, task: _Task) -> None:
        """If the cache's disk is full, the shard is resolved again here, into temporary files."""
        batches = task.batches
        try:
            checksums = task.future.result()
        except OSError:
            batches = {key: self._pool.temporary_batch() for key in task.kits}
            with room_on_disk():
                checksums = resolve(_writing(task.job, task.kits, batches))
        is_lasting = all(self._parts[each].is_lasting for each in task.job.parts)
        for key, kit in task.kits.items():
            batches[key].parts.append(Part([key], [], {each: checksums[each] for each in kit.relations}))
            self._batches[key] = batches[key]
            if is_lasting:
                self._pool.keep_derived(key, batches[key])


def _writing(job: Job, kits: Mapping[str, Kit], batches: Mapping[str, Batch]) -> Job:
    return job._replace(wanted={batches[key].folder: kit.relations for key, kit in kits.items()})


def _time(microseconds: int) -> datetime:
    return _EPOCH + timedelta(microseconds=microseconds)
