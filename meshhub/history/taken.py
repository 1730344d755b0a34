"""Recognises the files that a history has already taken, whole or in part, and records those that a run adds.

A Collector renames, compresses and empties its files, so a name proves nothing. A file is recognised by its stamp,
which needs no reading, or else by checksums of the bytes that were taken from it.
"""

import hashlib
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from meshhub.common import limits
from meshhub.ingest.histories import History
from meshhub.ingest.reading import Reading
from meshhub.ingest.sources import Found, Source, Taken
from meshhub.ingest.streams import codec_of, open_bytes

_EXTENT = pa.struct([("start", pa.int64()), ("end", pa.int64()), ("crc32", pa.int64())])
SCHEMA = pa.schema(
    [("stamp", pa.binary()), ("opening", pa.int64()), ("lines", pa.int64()), ("extents", pa.list_(_EXTENT))]
)
_OPENING_BYTES = 64 * 1024
_MOST_CANDIDATES = 50  # Only the longest are compared. A file that matches none is read whole, which is safe.
_MD5 = re.compile(r'"?[0-9a-f]{32}"?')


class Entry(NamedTuple):
    """The record of what was taken from one file: `lines` lines, in the byte ranges of `extents`.

    `opening` is a checksum of the file's start, under which the entry is found when the file has a new stamp.
    """

    stamp: bytes | None
    opening: int | None
    lines: int
    extents: list[dict[str, int]]

    @property
    def end(self) -> int:
        return self.extents[-1]["end"] if self.extents else 0


class Sifted(NamedTuple):
    """The inputs that are left to read, and the number of files that the history already has in full."""

    unread: list[Found]  # In order. A file's `taken` says how much of its start to skip.
    known: int
    entries: list[Entry]  # New stamps of files that had to be recognised by content, to spare that next time.


class TakenFiles:
    """A history's list of the files that it has taken."""

    def __init__(self, history: History) -> None:
        paths = history.paths_of(history.manifest.taken)
        self._table = pa.concat_tables([SCHEMA.empty_table(), *(pq.ParquetFile(each).read() for each in paths)])
        self._heads: dict[Source, tuple[int, int]] = {}
        self._continued: dict[str, tuple[Source, Entry | None]] = {}  # By the stamp that `_rest_of` gave.

    def sift(self, found: Sequence[Found]) -> Sifted:
        """Sets aside the files that the history has in full, and marks how much it has of each of the others."""
        stamps = {each: _stamp_of(each) for each in found if isinstance(each, Source)}
        known = set(self._where("stamp", list(stamps.values()))["stamp"].to_pylist())
        unknown = [source for source, stamp in stamps.items() if stamp not in known]
        self._heads = {source: _openings_of(source) for source in unknown if not source.export_form}
        by_opening: defaultdict[int | None, list[Entry]] = defaultdict(list)
        for row in self._where("opening", [each for own in self._heads.values() for each in own]).to_pylist():
            by_opening[row["opening"]].append(Entry(**row))
        unread: dict[Found, Found] = {}
        entries = []
        for source in unknown:
            candidates = [each for opening in set(self._heads.get(source, ())) for each in by_opening.get(opening, ())]
            earlier, has_more = _longest_start(source, candidates)
            if earlier and not has_more:
                entries += [earlier._replace(stamp=stamps[source])] if source.is_settled else []
            else:
                unread[source] = rest = _rest_of(source, earlier)
                self._continued[rest.stamp] = (source, earlier)
        in_order = [unread.get(each, each) for each in found if each in unread or not isinstance(each, Source)]
        return Sifted(in_order, len(stamps) - len(unread), entries)

    def _where(self, column: str, values: list[Any]) -> pa.Table:
        return self._table.filter(pc.is_in(self._table[column], pa.array(values, SCHEMA.field(column).type)))

    def entries_of(self, reading: Reading) -> Iterator[Entry]:
        """Yields a new entry for each file that was read. It includes what had been taken from that file before."""
        findings = defaultdict(list)
        for segment in reading.segments:
            if segment.part < len(reading.parts):
                batch, position = reading.parts[segment.part]
                findings[segment.file_number].append(batch.parts[position].findings[segment.piece])
        for number, rest in enumerate(reading.sources):
            if rest.kept_in:
                continue
            source, earlier = self._continued[rest.stamp]
            read = [each.extent for each in findings[number] if each.extent]
            extents = [{"start": each.start, "end": each.end, "crc32": each.crc32} for each in read]
            lines = sum(each.lines for each in findings[number])
            if earlier and not (read and read[0].start == 0):  # A file that is one document was read whole.
                extents, lines = earlier.extents + extents, earlier.lines + lines
            opening = self._heads[source][extents[-1]["end"] >= _OPENING_BYTES] if extents else None
            yield Entry(_stamp_of(source) if source.is_settled else None, opening, lines, extents)


def table_of(entries: Sequence[Entry]) -> pa.Table:
    return pa.Table.from_pylist([each._asdict() for each in entries], SCHEMA)


def _stamp_of(source: Source) -> bytes:
    """A digest by which a file is recognised without reading it.

    If an object's ETag is the MD5 of its content, the object is recognised under any prefix. The last part of its key
    still counts, since a file's name can affect how it is read.
    """
    stamp, stored = source.stamp, source.in_bucket
    if stored and _MD5.fullmatch(stored.etag or "") and not source.export_form:
        stamp = f"{stored.address.key.rpartition('/')[2]}:{stored.size}:{stored.etag}:{source.member}"
    return hashlib.blake2b(stamp.encode(errors="surrogateescape"), digest_size=16).digest()


def _openings_of(source: Source) -> tuple[int, int]:
    """Checksums of a file's first line and of its first 64 KiB. The first finds entries shorter than 64 KiB.

    Looking into an object in a bucket would cost a request. Its address is used instead, so it can only match what was
    taken from that same address.
    """
    if source.in_bucket:
        return (zlib.crc32(source.name.encode()),) * 2
    try:
        with open_bytes(source) as stream:
            head = stream.read(_OPENING_BYTES)
    except OSError:
        head = b""  # The fault is reported when the file is read.
    return zlib.crc32(head.partition(b"\n")[0].rstrip()), zlib.crc32(head)


def _longest_start(source: Source, candidates: Sequence[Entry]) -> tuple[Entry | None, bool]:
    """Returns the longest entry whose bytes the file begins with, and whether the file has more after them."""
    fitting = [each for each in candidates if codec_of(source) or each.end <= source.size]
    for entry in sorted(fitting, key=lambda each: -each.end)[:_MOST_CANDIDATES]:
        try:
            with open_bytes(source, entry.end) as stream:
                if (last := _last_byte_if_equal(stream, entry)) is not None:
                    following = stream.read(1) if codec_of(source) or entry.end < source.size else b""
                    if last == b"\n" or following in (b"", b"\r", b"\n"):  # The entry must end where a line does.
                        return entry, bool(following)
        except OSError:
            break
    return None, True


def _last_byte_if_equal(stream: BinaryIO, entry: Entry) -> bytes | None:
    """Compares the stream's start with the entry's checksums. Returns its last byte if all match, and else None."""
    position, content = 0, b""
    for extent in entry.extents:
        if stream.read(extent["start"] - position).strip():  # Only a line's ending may lie between two extents.
            return None
        position, checksum = extent["start"], 0
        while position < extent["end"] and (content := stream.read(min(limits.MIB, extent["end"] - position))):
            position, checksum = position + len(content), zlib.crc32(content, checksum)
        if (position, checksum) != (extent["end"], extent["crc32"]):
            return None
    return content[-1:]


def _rest_of(source: Source, earlier: Entry | None) -> Source:
    """The part of a file that follows `earlier`.

    It gets its own stamp, so the cache never confuses it with the whole.
    """
    if source.export_form:
        return source
    taken = Taken(earlier.end, earlier.lines) if earlier else Taken()
    return source._replace(taken=taken, stamp=f"{source.stamp}#from-{taken.bytes}")
