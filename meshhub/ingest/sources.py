"""What a search for inputs finds: files to read, as they were at that moment, and files that are passed over."""

import glob
import os
import time
from typing import Literal, NamedTuple

from meshhub.common.buckets.addresses import StoredObject
from meshhub.common.errors import InputError

_SECOND_NS = 10**9


class Taken(NamedTuple):
    """How much of a file's start a history already has. For a compressed file, `bytes` counts unpacked bytes."""

    bytes: int = 0
    lines: int = 0


class Source(NamedTuple):
    """One input as it was when it was found: a file, an object in a bucket, or a member of the zip archive at `path`.

    `name` is what messages call it: its path from the working directory, or its address.
    """

    name: str
    path: str
    size: int
    stamp: str  # It changes with any write, even one that restores the size and the modification time.
    is_settled: bool  # Whether its last change is old enough that another write would be sure to change the stamp.
    is_named: bool = False  # Whether the user named it, rather than a folder or an archive that holds it.
    is_optional: bool = False  # Whether a fault only leaves the file out, with a warning, and does not end the run.
    member: int | None = None  # Its position in the archive.
    seam: bytes = b""  # If the file may grow, its last bytes before `size`. They tell growth from rewriting.
    is_cut: bool = False  # Whether an unfinished line follows `size`.
    is_being_written: bool = False  # If so, the rest of its newest requests may still be arriving.
    export_form: Literal["duckdb", "parquet", "history"] | None = None  # Set if meshhub itself wrote it.
    kept_in: str | None = None  # The export or history that holds this file's rows. The file itself is not read.
    in_bucket: StoredObject | None = None
    content: bytes | None = None  # The bytes of a small object, from its download until it is parsed.
    taken: Taken | None = None  # Set by `meshhub ingest`, which reads only the rest and records its checksum.

    @property
    def file_stamp(self) -> str:
        """The stamp of the file at `path`, which the members of an archive share."""
        return self.stamp.partition("#")[0]

    @property
    def lines_taken(self) -> int:
        return self.taken.lines if self.taken else 0

    @property
    def paths(self) -> list[str]:
        """The files that this input consists of. Only a Parquet export has more than one."""
        if self.export_form != "parquet" or self.kept_in or self.in_bucket:
            return [self.path]
        return glob.glob(os.path.join(glob.escape(os.path.dirname(self.path)), "*.parquet"))

    def has_changed(self) -> bool:
        if self.in_bucket:
            from meshhub.common.buckets.objects import has_changed

            return has_changed(self.in_bucket)
        if self.export_form == "history":  # A manifest is never rewritten.
            return False
        try:
            stamp = _stamp(os.stat(self.path))
            return stamp != self.file_stamp and not (self.seam and self._has_only_grown(stamp))
        except OSError:
            return True

    def _has_only_grown(self, stamp: str) -> bool:
        (*file, size), (*same_file, size_now) = self.stamp.split(":")[:3], stamp.split(":")[:3]
        with open(self.path, "rb") as stream:
            stream.seek(self.size - len(self.seam))
            return file == same_file and int(size_now) >= int(size) and stream.read(len(self.seam)) == self.seam


class PassedOver(NamedTuple):
    """A file that is not read. It has a `warning` if it may hold records."""

    name: str
    path: str
    warning: str | None = None


Found = Source | PassedOver | InputError


def source_of(name: str, path: str, status: os.stat_result) -> Source:
    tick_ns = 2 * _SECOND_NS if status.st_ctime_ns % _SECOND_NS == 0 else _SECOND_NS // 50
    return Source(name, path, status.st_size, _stamp(status), abs(time.time_ns() - status.st_ctime_ns) > tick_ns)


def source_in_bucket(stored: StoredObject) -> Source:
    """The source for an object. Its stamp is made of its address, size and ETag."""
    address = str(stored.address)
    stamp = f"{address}:{stored.size}:{stored.etag or stored.modified}".replace("%", "%25").replace("#", "%23")
    return Source(address, address, stored.size, stamp, is_settled=True, in_bucket=stored)


def outcome_of(fault: InputError, source: Source) -> PassedOver | InputError:
    """Turns a fault in an optional file into a warning. Any other fault is returned as it is, and ends the run."""
    if source.is_optional:
        return PassedOver(source.name, source.path, f"{fault.message}; the whole file is left out")
    return fault


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_dev}:{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
