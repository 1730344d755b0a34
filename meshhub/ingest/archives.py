"""Lists the members of a zip archive and streams them. Nothing is unpacked to disk."""

import contextlib
import functools
import io
import zlib
from collections.abc import Iterator
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from meshhub.common import limits
from meshhub.common.errors import InputError, unreadable
from meshhub.ingest.sources import Source

if TYPE_CHECKING:
    from zipfile import ZipFile

_ENCRYPTED = 0x1
_STORED, _DEFLATED = 0, 8  # Other methods are refused, since zipfile unpacks them without a bound on memory.


class Member(NamedTuple):
    """A file in an archive. `number` is its place in the archive's directory, since two members may share a name."""

    name: str
    number: int
    size: int


def open_stored(source: Source, likely_end: int | None = None) -> io.BufferedReader:
    """Opens a file or an object without decompressing it. For a member of an archive, this opens the archive."""
    if source.content is not None:
        return io.BufferedReader(io.BytesIO(source.content))
    if source.in_bucket:
        from meshhub.common.buckets.objects import ObjectReader

        return io.BufferedReader(ObjectReader(source.in_bucket, likely_end))
    return open(source.path, "rb")


def members_of(archive: Source) -> list[Member]:
    """The files in the archive, depth first in name order. Raises `InputError` if it is damaged or past a limit."""
    name, size = archive.name, archive.size
    try:
        entries = _archive_of(archive).infolist()
    except OSError as error:
        raise unreadable(name, error) from None
    if len(entries) > limits.ZIP_MEMBERS:
        raise _past_limit(name, f"has more members than the limit of {limits.ZIP_MEMBERS}")
    if sum(each.file_size for each in entries) > max(limits.ZIP_FREE_BYTES, size * limits.ZIP_EXPANSION):
        raise _past_limit(name, f"unpacks to more than the limit of {limits.ZIP_EXPANSION} times its size")
    if any(each.filename == "[Content_Types].xml" for each in entries):
        raise InputError("hub.input-schema", f"{name}: is an Office document, which meshhub does not read")
    # Windows PowerShell separates folders with backslashes.
    named = ((each.filename.replace("\\", "/"), number, each.file_size) for number, each in enumerate(entries))
    files = [Member(*each) for each in named if not each[0].endswith("/")]
    return sorted(files, key=lambda member: member.name.split("/"))


def open_member(source: Source) -> io.RawIOBase:
    """Opens a member of an archive. If it is damaged, an `OSError` is raised by the time its last byte is read."""
    archive = _archive_of(source)
    with _damage_as_os_error():
        entry = archive.infolist()[source.member or 0]
        if entry.flag_bits & _ENCRYPTED:
            raise OSError("it is encrypted; unpack the archive")
        if entry.compress_type not in (_STORED, _DEFLATED):
            raise OSError("it is packed by another method than deflate; unpack the archive")
        return _MemberStream(archive.open(entry))


def close_archives() -> None:
    _archive.cache_clear()


def _archive_of(source: Source) -> "ZipFile":
    return _archive(Source("", source.path, 0, source.file_stamp, True, in_bucket=source.in_bucket))


@functools.lru_cache(maxsize=1)  # Otherwise the archive's directory would be parsed again for each member.
def _archive(file: Source) -> "ZipFile":
    import zipfile

    with _damage_as_os_error():
        return zipfile.ZipFile(open_stored(file) if file.in_bucket else file.path)


def _past_limit(name: str, problem: str) -> InputError:
    return InputError("hub.input-limit", f"{name}: {problem}; unpack it and name the folder")


@contextlib.contextmanager
def _damage_as_os_error() -> Iterator[None]:
    from zipfile import BadZipFile

    try:
        yield
    except (BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, IndexError) as error:
        raise OSError(f"the zip archive is damaged or cut off ({str(error) or 'it ends early'})") from None


class _MemberStream(io.RawIOBase):
    def __init__(self, member: IO[bytes]) -> None:
        self._member = member

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _damage_as_os_error():
            content = self._member.read(len(buffer))
        buffer[: len(content)] = content
        return len(content)

    def close(self) -> None:
        self._member.close()
        super().close()
