"""Gives each file of records or spans its batch: from memory, from the cache, or by parsing the file now."""

import contextlib
import dataclasses
import tempfile
import weakref
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future
from pathlib import Path

from meshhub.common.errors import InputError, UsageError, reason_of
from meshhub.common.settings import Settings
from meshhub.formats.registry import BY_KIND
from meshhub.ingest.batch import Batch, OnFault, Part
from meshhub.ingest.blocks import Block, Layout, plan_blocks
from meshhub.ingest.cache import Cache
from meshhub.ingest.sources import Source
from meshhub.ingest.streams import codec_of
from meshhub.ingest.workers import workers_for
from meshhub.ingest.workspace import Workspace
from meshhub.scanner.choice import SCANNER, chosen_parser

Progress = Callable[[int, int], None]  # It is called with the bytes read so far and the bytes in all.

ARROW_BYTES = 128 * 10**6  # Without a cache, parts are held in memory up to this size, and then go to disk.
_BLOCKS_A_THREAD = 5
_SQL_BLOCKS_A_THREAD = 2  # Fewer for a format such as spans, where each block costs 0.1 s of planning a query.


class BatchPool:
    """The batches of one hub, which the hubs that are refreshed from it share. `close` deletes their folders."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self.thread_count = settings, settings.thread_count
        self._held: weakref.WeakValueDictionary[str, Batch] = weakref.WeakValueDictionary()
        self._remembered: dict[bytes, bytes] = {}
        self._arrow_room = 0
        with room_on_disk():
            self.workspace = Workspace()
        self.cache: Cache | None = None
        try:
            self.cache = Cache(ascii(settings.config.spans), settings.thread_count) if settings.cache else None
        except OSError as error:
            if settings.scheduler:
                raise UsageError("hub.cluster", f"--scheduler needs a cache folder it can write: {error}") from None

    def read_with(self, settings: Settings) -> None:
        """Switches to these settings for parsing, once they include those that a history or an export remembers."""
        if settings.config.spans != self._settings.config.spans:
            self._held.clear()
        self._settings = dataclasses.replace(self._settings, config=settings.config)
        if self.cache:
            self.cache.read_with = ascii(settings.config.spans)

    def close(self) -> None:
        self.workspace.close()
        if self.cache:
            self.cache.workspace.close()

    def known(self, sources: Sequence[Source]) -> dict[str, Batch]:
        """Returns the batches of those files that need no parsing, by the files' stamps."""
        known = {source.stamp: batch for source in sources if (batch := self._held.get(source.stamp))}
        missing = [source for source in sources if source.stamp not in known]
        for batch in self.cache.batches_of(missing) if self.cache else ():
            known = dict.fromkeys(batch.stamps, batch) | known
        self._held.update(known)
        return known

    def may_use_again(self, batch: Batch) -> bool:
        """Whether the batch's files were read whole and did not change, so that their stamps identify its rows."""
        return any(self._held.get(stamp) is batch for stamp in batch.parts[0].stamps)

    def derived(self, keys: Sequence[str]) -> dict[str, Batch]:
        """The batches that `keep_derived` was given for any of these keys, in this run or an earlier one."""
        found = {key: batch for key in keys if (batch := self._held.get(key))}
        if self.cache and (missing := [key for key in keys if key not in found]):
            found |= self.cache.batches_for(missing)
        self._held.update(found)
        return found

    def keep_derived(self, key: str, batch: Batch) -> None:
        """Caches a batch under `key` instead of a file's stamp. This is for a shard's kit or a download."""
        self._held[key] = batch
        if self.cache:
            self.cache.keep_for(key, batch)

    def recall(self, question: bytes) -> bytes | None:
        """The answer that `remember` was last given for this question, in this run or an earlier one."""
        return self._remembered.get(question) or (self.cache.recall(question) if self.cache else None)

    def remember(self, question: bytes, answer: bytes) -> None:
        self._remembered[question] = answer
        if self.cache:
            self.cache.remember(question, answer)

    def trim_cache(self) -> None:
        if self.cache:
            self.cache.trim()

    def read(
        self,
        files: Sequence[Source],
        layouts: Iterable[tuple[Source, Layout]],
        on_fault: OnFault,
        progress: Progress | None,
    ) -> tuple[dict[str, Batch], dict[str, InputError]]:
        """Parses files, and returns their batches and their faults, both by stamp.

        `layouts` yields those of the `files` that are to be parsed. It is consumed only as fast as they are parsed, so
        it may download them as it goes. If `on_fault` is "stop", the files after the first bad line are left out.
        """
        batches: dict[str, Batch] = {}
        faults: dict[str, InputError] = {}
        if not files:
            return batches, faults
        from meshhub.ingest.block_reader import release_arrow_memory

        self._arrow_room = min(ARROW_BYTES, (self._settings.memory_budget or ARROW_BYTES * 8) // 8)
        if files[0].taken:  # `meshhub ingest` goes on to resolve shards, which need the memory more.
            self._arrow_room = 0
        total, done, stopped_at = sum(source.size for source in files), 0, list[str]()
        waits_in_memory = any(codec_of(each) or each.in_bucket for each in files)  # Then blocks must stay small.
        blocks = plan_blocks(layouts, faults, lambda kind: 0 if waits_in_memory else self._block_room(total, kind))
        with contextlib.closing(self._parts(blocks, on_fault)) as parts:
            for block, batch, part in parts:
                batch.parts.append(part)
                batches.update(dict.fromkeys(part.stamps, batch))
                # How far a compressed file has got is not known, so it counts as it begins.
                done += sum(p.source.size * (p.start == 0) if p.content else p.size for p in block.pieces)
                if progress:
                    progress(done, total)
                if on_fault == "stop" and not part.is_clean:
                    stopped_at = part.stamps
                    break
        release_arrow_memory()
        self._keep(files, batches, {*faults, *stopped_at})
        return batches, faults

    def _block_room(self, total: int, kind: str) -> int:
        """The size up to which blocks may grow, so that each thread still gets several and all fit in memory.

        It is 0, for no growth, on a cluster and for the fallback parsers, which hold a whole block in memory.
        """
        settings = self._settings
        if settings.scheduler or chosen_parser() != SCANNER:
            return 0
        room = total // (_SQL_BLOCKS_A_THREAD if kind in BY_KIND else _BLOCKS_A_THREAD)
        if settings.memory_budget:
            room = min(room, settings.memory_budget // _BLOCKS_A_THREAD)
        return room // settings.thread_count

    def _parts(self, blocks: Iterable[Block], on_fault: OnFault) -> Generator[tuple[Block, Batch, Part], None, None]:
        """Parses the blocks in parallel and yields them in order. Few are queued at once, so memory stays flat."""
        from meshhub.ingest.block_reader import make_part

        config = self._settings.config
        pending: deque[tuple[Block, Batch, Future[Part]]] = deque()
        with workers_for(self._settings, (self.cache or self).workspace.path) as workers:
            for block in blocks:
                if block.number == 0:
                    batch = self.new_batch()
                folder = batch.folder if self.cache or self._arrow_room <= 0 else None
                future = workers.executor.submit(make_part, block.pieces, on_fault, config, folder, block.number)
                pending.append((block, batch, future))
                if on_fault == "stop" and any(each.stops_inside_a_line for each in block.pieces):
                    break  # The next block starts after that line's end, which may be gigabytes away.
                if len(pending) > workers.at_once * 2:
                    yield self._finished(*pending.popleft())
            while pending:
                yield self._finished(*pending.popleft())

    def new_batch(self) -> Batch:
        if self.cache:
            with contextlib.suppress(OSError):
                return Batch([], self.cache.new_folder())
        return self.temporary_batch()

    def temporary_batch(self) -> Batch:
        return Batch([], self._temporary_folder())

    def _temporary_folder(self) -> Path:
        with room_on_disk():
            return Path(tempfile.mkdtemp(dir=self.workspace.path))

    def _finished(self, block: Block, batch: Batch, future: Future[Part]) -> tuple[Block, Batch, Part]:
        """Waits for a block's part, and moves its tables to disk if the memory for them has run out."""
        part = future.result()
        self._arrow_room -= sum(table.nbytes for table in part.tables.values())
        if part.tables and self._arrow_room < 0:
            from meshhub.ingest.block_reader import write_tables

            folder = batch.add_overflow(block.number, self._temporary_folder())
            with room_on_disk():
                part.checksums, part.tables = write_tables(part.tables, folder, block.number), {}
        return block, batch, part

    def _keep(self, files: Sequence[Source], batches: dict[str, Batch], unfinished: set[str]) -> None:
        """Caches each batch whose files were all read to their ends and did not change meanwhile."""
        doubtful = unfinished | {each.stamp for each in files if not each.is_settled or each.has_changed()}
        for batch, source in {batches[each.stamp]: each for each in files if each.stamp in batches}.items():
            is_whole = not any(found.unreadable for part in batch.parts for found in part.findings)
            if is_whole and doubtful.isdisjoint(batch.stamps):
                self._held.update(dict.fromkeys(batch.stamps, batch))
                if self.cache:
                    self.cache.keep(batch, source)
        self.trim_cache()


@contextlib.contextmanager
def room_on_disk() -> Iterator[None]:
    """Reports a failure to write temporary files as `hub.out-of-disk`."""
    try:
        yield
    except OSError as error:
        message = f"cannot write temporary files: {reason_of(error)}; point TMPDIR at a folder with room"
        raise UsageError("hub.out-of-disk", message) from None
