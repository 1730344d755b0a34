"""Finds the kits of shards. It looks in the shard's history, then in the cache, and otherwise resolves the shard."""

import hashlib
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor, Future
from typing import NamedTuple

import msgspec

from meshhub.common.fingerprint import installed_release, source_release
from meshhub.common.settings import Settings
from meshhub.engine.connection import Room, literal
from meshhub.engine.parts import scan_of
from meshhub.formats.contract import Given, SqlFormat
from meshhub.ingest.batch import Batch, Part
from meshhub.ingest.batch_pool import BatchPool, room_on_disk
from meshhub.ingest.reading import StoredPart
from meshhub.ingest.workers import workers_for
from meshhub.shards.given import GivenToShards
from meshhub.shards.kits import Kit, Scope, kits_of
from meshhub.shards.parts import NumberedPart, tables_of
from meshhub.shards.plan import Shard, stored_part_of
from meshhub.shards.resolving import Job, resolve


class ScopedShard(NamedTuple):
    """A shard, with the options under which its results are wanted.

    If the shard has to be resolved, the kits in `along` are made at the same time, since its rows are being read
    anyway.
    """

    shard: Shard
    scope: Scope
    along: Sequence[Kit] = ()


class ResolvedKit(NamedTuple):
    """Where one kit of one shard can be read: in `batch` if that is set, and otherwise in the history of `stored`."""

    key: str
    batch: Batch | None
    stored: StoredPart | None  # Set if the shard is exactly one that a history has stored.


class _Task(NamedTuple):
    """A job that is running. `kits` and the `batches` that they are written to are both listed by cache key."""

    job: Job
    kits: Mapping[str, Kit]
    batches: Mapping[str, Batch]
    future: Future[dict[str, int]]


class Resolver:
    """Finds or makes the kits of shards that are cut from `parts`. Those that are for a history are not cached."""

    def __init__(
        self,
        parts: Sequence[NumberedPart],
        formats: Sequence[SqlFormat],
        given: Given,
        settings: Settings,
        pool: BatchPool,
        *,
        is_for_history: bool = False,
    ) -> None:
        self.parts = {each.number: each for each in parts}
        self.formats, self.kits = formats, kits_of(formats)
        self.settings, self.pool = settings, pool
        self._given = GivenToShards(given, formats, settings)
        self.is_for_history = is_for_history
        self._batches: dict[str, Batch] = {}

    def resolved(self, kit: Kit, asked: Sequence[ScopedShard]) -> list[ResolvedKit]:
        """Returns `kit` for each of the shards, in order. Those that lack it are resolved in parallel."""
        found = self._look_up([(each, kit) for each in asked])
        missing = [each for each, result in zip(asked, found, strict=True) if not self._is_there(result, kit)]
        wanted = [(each, own) for each in missing for own in (kit, *each.along)]
        to_make: dict[int, dict[str, Kit]] = {id(each): {} for each in missing}
        for (each, own), result in zip(wanted, self._look_up(wanted), strict=True):
            if not self._is_there(result, own):
                to_make[id(each)][result.key] = own
        self._resolve([(each, to_make[id(each)]) for each in missing])
        return [each._replace(batch=self._batches.get(each.key)) for each in found]

    def _look_up(self, wanted: Sequence[tuple[ScopedShard, Kit]]) -> list[ResolvedKit]:
        """Works out the key of each kit, and fetches from the cache those that are not yet at hand."""
        found = [
            ResolvedKit(self._key(each, kit), None, stored_part_of(each.shard, self.parts)) for each, kit in wanted
        ]
        unknown = [each.key for each, (_, kit) in zip(found, wanted, strict=True) if not self._is_there(each, kit)]
        self._batches |= self.pool.derived(unknown)
        return found

    def _is_there(self, result: ResolvedKit, kit: Kit) -> bool:
        in_history = result.stored and result.stored.kits.get(kit.name)
        return result.key in self._batches or bool(in_history and in_history.key == result.key)

    def _key(self, asked: ScopedShard, kit: Kit) -> str:
        """A digest of everything that the kit's rows depend on. For a stored shard it is the same on every machine."""
        given = self._given.bearing_on(kit, asked.shard, asked.scope, stored_part_of(asked.shard, self.parts))
        parts = [self.parts[each].identity for each in asked.shard.parts]
        traits = [source_release(), installed_release("duckdb"), kit, asked.shard, parts, given]
        return hashlib.blake2b(msgspec.msgpack.encode(traits), digest_size=16).hexdigest()

    def rows_of(self, kit: Kit, relation: str, resolved: Sequence[ResolvedKit]) -> str:
        """Returns a query for the rows of `relation` in all these kits.

        Its last column, `shard`, is the position in `resolved` that a row came from. If a history holds the relation in
        a summary, which is one file for all its shards, the rows are taken from there.
        """
        places = {place: each for place, each in enumerate(resolved) if each.batch or not kit.is_of_every_shard}
        scans = []
        if files := self._files_of(kit, relation, list(places.values())):
            scans.append(f"select *, ({list(places)})[file_index::bigint + 1]::int as shard from {scan_of(files)}")
        in_summary = {place: each.stored for place, each in enumerate(resolved) if each.stored and place not in places}
        for history in dict.fromkeys(each.history for each in in_summary.values()):
            own = {each.shard.name: place for place, each in in_summary.items() if each.history is history}
            rows = scan_of(history.paths_of([history.manifest.derived.summaries[relation]]))
            listed = ", ".join(map(literal, own))
            names = f"select unnest([{listed}]) as shard_name, unnest({[*own.values()]})::int as shard"
            scans.append(f"select * exclude (shard_name) from {rows} inner join ({names}) using (shard_name)")
        return " union all ".join(scans)

    def _files_of(self, kit: Kit, relation: str, resolved: Sequence[ResolvedKit]) -> list[str]:
        stored = [each.stored for each in resolved if each.stored and not each.batch]
        for history in dict.fromkeys(each.history for each in stored):  # This checks or downloads many at a time.
            history.paths_of(each.kits[kit.name].relations[relation] for each in stored if each.history is history)
        return [self._file_of(kit, relation, each) for each in resolved]

    def _file_of(self, kit: Kit, relation: str, resolved: ResolvedKit) -> str:
        if resolved.batch or not resolved.stored:
            return self._batches[resolved.key].file_of(0, relation)
        return resolved.stored.history.paths_of([resolved.stored.kits[kit.name].relations[relation]])[0]

    def _resolve(self, wanted: Sequence[tuple[ScopedShard, Mapping[str, Kit]]]) -> None:
        if not wanted:
            return
        with workers_for(self.settings, (self.pool.cache or self.pool).workspace.path) as workers:
            room = Room.of(self.settings, self.pool.workspace.path).shared_by(workers.at_once, len(wanted))
            tasks = [self._start(workers.executor, self._job(each, kits, room), kits) for each, kits in wanted]
            for task in tasks:
                self._finish(task)
        self.pool.trim_cache()

    def _job(self, asked: ScopedShard, kits: Mapping[str, Kit], room: Room) -> Job:
        shard, facts_kit = asked.shard, self.kits.facts
        stored = stored_part_of(shard, self.parts)
        known = {}
        if any(each.reads_facts for each in kits.values()):
            key = self._key(asked, facts_kit)
            if self._is_there(facts := ResolvedKit(key, self._batches.get(key), stored), facts_kit):
                known = {each: self._file_of(facts_kit, each, facts) for each in facts_kit.relations}
        parts, formats = tables_of([self.parts[each] for each in shard.parts]), [each.name for each in self.formats]
        return Job(
            shard, parts, formats, self._given.of(shard, asked.scope, stored), room, known, {}, self.is_for_history
        )

    def _start(self, executor: Executor, job: Job, kits: Mapping[str, Kit]) -> _Task:
        batches = {key: self.pool.new_batch() for key in kits}
        return _Task(job, kits, batches, executor.submit(resolve, _writing(job, kits, batches)))

    def _finish(self, task: _Task) -> None:
        """Waits for a job and keeps its kits. If the cache's disk was full, the job is redone into temporary files."""
        batches = task.batches
        try:
            checksums = task.future.result()
        except OSError:
            batches = {key: self.pool.temporary_batch() for key in task.kits}
            with room_on_disk():
                checksums = resolve(_writing(task.job, task.kits, batches))
        is_cacheable = all(self.parts[each].is_cacheable for each in task.job.parts)
        for key, kit in task.kits.items():
            batches[key].parts.append(Part([key], [], {each: checksums[each] for each in kit.relations}))
            self._batches[key] = batches[key]
            if is_cacheable and not self.is_for_history:
                self.pool.keep_derived(key, batches[key])


def _writing(job: Job, kits: Mapping[str, Kit], batches: Mapping[str, Batch]) -> Job:
    return job._replace(wanted={batches[key].folder: kit.relations for key, kit in kits.items()})
