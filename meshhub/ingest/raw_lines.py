"""Reads single lines of an input file again, to show the parts of a record or span that parsing did not keep."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from meshhub.common.errors import unreadable
from meshhub.ingest.sources import Source
from meshhub.ingest.streams import open_bytes

_SKIP_BYTES = 1024 * 1024


def read_rows(
    source: Source, places: Iterable[tuple[int, int, str]], rows_in: Callable[[str], Mapping[str, Any]]
) -> Iterator[Any]:
    """Yields the row at each place, which is a line's offset, its length, and the row's key within the line.

    `rows_in` parses a line into its rows by key. A line with several wanted rows is read only once.
    """
    by_line = ((line, [key for *_, key in own]) for line, own in itertools.groupby(places, lambda place: place[:2]))
    wanted, ahead = itertools.tee(by_line)
    for (_, keys), line in zip(wanted, read_lines(source, (line for line, _ in ahead)), strict=True):
        yield from map(rows_in(line).get, keys)


def read_lines(source: Source, places: Iterable[tuple[int, int]]) -> Iterator[str]:
    """Yields the line at each offset and length, which must ascend. A compressed file is unpacked up to the last."""
    try:
        with open_bytes(source) as stream:
            position = 0
            for offset, length in places:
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
