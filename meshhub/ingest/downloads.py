"""Downloads objects from a bucket: small inputs into memory, many at a time, and what DuckDB reads into the cache."""

import hashlib
import zlib
from collections.abc import Container, Iterator, Mapping, Sequence
from pathlib import Path

import msgspec

from meshhub.common import limits
from meshhub.common.buckets.addresses import StoredObject
from meshhub.common.errors import InputError, unreadable
from meshhub.ingest.batch import Batch, OnFault, Part
from meshhub.ingest.batch_pool import BatchPool, room_on_disk
from meshhub.ingest.blocks import Layout
from meshhub.ingest.cache import Cache
from meshhub.ingest.documents import Document, Identified, identify_all
from meshhub.ingest.sources import Found, Source

SMALL_OBJECT_BYTES = 8 * limits.MIB  # A larger object is read in ranges.
_BYTES_AHEAD = 48 * limits.MIB
_DOCUMENT_BYTES_KEPT = 32 * limits.MIB
_COPY = "copy"


class UnreadObjects:
    """The objects in buckets that are among the inputs and are not cached yet.

    A small object is downloaded only once: its kind is told from the same bytes that are then parsed. Documents such as
    snapshots are not parsed into batches, so their bytes are cached together in one entry.
    """

    def __init__(
        self,
        found: Sequence[Found],
        in_batches: Container[str],
        known: Mapping[Source, Document],
        cache: Cache | None,
        on_fault: OnFault,
    ) -> None:
        objects = [each for each in found if isinstance(each, Source) and each.in_bucket]
        self.sources = [each for each in objects if each.stamp not in in_batches and each not in known]
        self.documents = dict(known)
        self.of_lines = {each.stamp for each in self.sources}  # All are taken for lines until they are looked at.
        self._cache, self._stops_at_fault = cache if self.sources else None, on_fault != "list"
        self._question = f"documents in {sorted({each.path.split('/')[2] for each in objects})}".encode()
        kept = self._cache.recall(self._question) if self._cache else None
        self._kept: dict[str, bytes] = msgspec.msgpack.decode(kept) if kept else {}
        self._contents: dict[str, bytes] = {}

    def layouts_of(self, sources: Sequence[Source]) -> Iterator[tuple[Source, Layout]]:
        """Downloads ahead, and yields the objects that hold records or spans. Documents go into `documents`."""
        from meshhub.common.buckets.objects import side_by_side

        for source in side_by_side(self._with_content, sources, _bytes_held, _BYTES_AHEAD):
            [outcome] = identify_all([source], (), {}, stop_at_fault=False)
            if isinstance(outcome, Identified) and outcome.layout:
                yield source, outcome.layout
                continue
            self.of_lines.remove(source.stamp)
            if isinstance(outcome, Identified) and outcome.document:
                self.documents[source._replace(content=None)] = outcome.document
                self._contents |= {} if source.content is None else {source.stamp: source.content}
            elif isinstance(outcome, InputError) and self._stops_at_fault:
                return

    def _with_content(self, source: Source) -> Source:
        """Downloads a small object. A failure is ignored here, since `identify_all` tries again and reports it."""
        from meshhub.common.buckets.objects import read_range

        if not (source.in_bucket and _bytes_held(source)):
            return source
        try:
            return source._replace(content=self._kept.get(source.stamp) or read_range(source.in_bucket, 0, source.size))
        except OSError:
            return source

    def keep_documents(self) -> None:
        """Caches the downloaded documents, along with those of earlier runs on the same buckets if all fit."""
        if self._cache and not self._contents.keys() <= self._kept.keys():
            together = self._kept | self._contents
            has_room = sum(map(len, together.values())) <= _DOCUMENT_BYTES_KEPT
            self._cache.remember(self._question, msgspec.msgpack.encode(together if has_room else self._contents))


def _bytes_held(source: Source) -> int:
    return source.size if source.member is None and source.size <= SMALL_OBJECT_BYTES else 0


def local_copies(objects: Mapping[StoredObject, int | None], pool: BatchPool) -> list[Batch]:
    """Downloads each object, or finds it in the cache. Its copy is at `path_of_copy` while its batch is held.

    `objects` maps each to its expected checksum, if that is known. A copy with another checksum is not cached.
    """
    from meshhub.common.buckets.objects import side_by_side

    keys = [hashlib.blake2b(ascii(each[:3]).encode(), digest_size=16).hexdigest() for each in objects]
    copies = pool.derived(keys)
    missing = [(key, each, pool.new_batch()) for key, each in zip(keys, objects, strict=True) if key not in copies]
    done = side_by_side(
        lambda job: _download(*job), missing, lambda job: min(job[1].size, SMALL_OBJECT_BYTES), _BYTES_AHEAD
    )
    for (key, stored, _), batch in zip(missing, done, strict=True):
        if objects[stored] in (None, checksum_of_copy(batch)):
            pool.keep_derived(key, batch)
        copies[key] = batch
    if missing:
        pool.trim_cache()
    return [copies[key] for key in keys]


def path_of_copy(batch: Batch) -> str:
    return batch.file_of(0, _COPY)


def checksum_of_copy(batch: Batch) -> int:
    return batch.parts[0].checksums[_COPY]


def _download(key: str, stored: StoredObject, batch: Batch) -> Batch:
    checksum = 0
    with room_on_disk(), Path(path_of_copy(batch)).open("wb") as copy:
        for content in _contents_of(stored):
            copy.write(content)
            checksum = zlib.crc32(content, checksum)
    batch.parts.append(Part([key], [], {_COPY: checksum}))
    return batch


def _contents_of(stored: StoredObject) -> Iterator[bytes]:
    from meshhub.common.buckets.objects import ObjectReader, read_range

    try:
        if stored.size <= SMALL_OBJECT_BYTES:
            yield read_range(stored, 0, stored.size)
            return
        with ObjectReader(stored) as reader:
            yield from iter(lambda: reader.read(limits.MIB), b"")
    except OSError as error:
        raise unreadable(str(stored.address), error) from None
