"""Fetches whole lines of a record file again, for the parts of a record that are not kept."""

from collections.abc import Iterable, Iterator

from meshhub.common.errors import unreadable
from meshhub.ingest.discovery import Source
from meshhub.ingest.streams import open_bytes

_SKIP_BYTES = 1024 * 1024


def read_lines(source: Source, spans: Iterable[tuple[int, int]]) -> Iterator[str]:
    """The line at each (byte offset, byte length), which must ascend. A compressed file is read up to the last one."""
    try:
        with open_bytes(source) as stream:
            position = 0
            for offset, length in spans:
                if stream.seekable():
                    position = stream.seek(offset)
                while position < offset and (skipped := stream.read(min(_SKIP_BYTES, offset - position))):
                    position += len(skipped)
                line = stream.read(length)
                position += len(line)
                if source.has_changed():
                    raise unreadable(source.name, "it has changed since it was loaded")
                yield line.decode("utf-8-sig")
    except OSError as error:
        raise unreadable(source.name, error) from None
