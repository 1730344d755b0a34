"""Cuts a file that is still being appended to at its last whole line.

Every command does this for traces, since a Collector never finishes its file. `meshhub ui` does it for records too.
"""

import codecs
import os
import time

import msgspec

from meshhub.common import limits
from meshhub.formats.registry import SQL_FORMATS
from meshhub.ingest.file_names import is_json_lines
from meshhub.ingest.sources import Found, PassedOver, Source
from meshhub.ingest.standard_input import STDIN_NAME
from meshhub.ingest.streams import codec_of

# `meshhub ui` takes a file as finished if it was last written more than this long before the server started.
RECENT_SECONDS = 60
# A file counts as being written if both its last write and its newest row are this close to the clock.
BEING_WRITTEN_SECONDS = 300
_SEAM_BYTES = 256
_HEAD_BYTES = 512
_FIRST_LOOK_BYTES = 256 * 1024


class Follower:
    """Decides which files may still be growing.

    Normally that is only a file of traces with recent spans. With `follows_all`, it is any file of lines that was
    written recently, however old its rows are.
    """

    def __init__(self, *, follows_all: bool = True) -> None:
        self._written_since = time.time() - RECENT_SECONDS if follows_all else float("inf")

    def so_far(self, found: Found) -> Found:
        """Returns a growing file without its unfinished last line, and allowed to grow. Anything else is unchanged."""
        if not isinstance(found, Source) or found.export_form or codec_of(found) or found.name == STDIN_NAME:
            return found
        if found.in_bucket:  # An object in a bucket appears whole or not at all.
            return found
        try:
            written_at = os.stat(found.path).st_mtime
            source = _as_never_finished(found) if _is_near_the_clock(written_at) else found
            return _whole_lines(source) if source.is_being_written or written_at >= self._written_since else source
        except OSError:
            return found  # The fault is reported when the file is read.


def unfinished_line(source: Source) -> str:
    return f"{source.name}: its last line is not written to its end yet, and is left out"


def _is_near_the_clock(moment: float) -> bool:
    return abs(time.time() - moment) <= BEING_WRITTEN_SECONDS


def _as_never_finished(source: Source) -> Source:
    """If the file is in a format whose writers keep appending, allows it to grow and notes if its end is recent."""
    with open(source.path, "rb") as stream:
        start = stream.read(_HEAD_BYTES).removeprefix(codecs.BOM_UTF8).lstrip()
    if not (recognition := next((each.recognition for each in SQL_FORMATS if each.recognition.by_start(start)), None)):
        return source
    before, last_line = _around_last_line(source)
    if not _is_of_lines(source, before):
        return source
    is_being_written = any(map(_is_near_the_clock, recognition.times_in(before + last_line)))
    return source._replace(seam=b"" if last_line else before[-_SEAM_BYTES:], is_being_written=is_being_written)


def _is_of_lines(source: Source, before_last_line: bytes) -> bool:
    """Whether a file has one JSON value a line. An indented document also has lines that end in a brace."""
    last_whole_line = before_last_line[before_last_line.rfind(b"\n", 0, -1) + 1 :]
    is_whole = last_whole_line.endswith((b"}\n", b"}\r\n")) and not last_whole_line.startswith((b" ", b"\t", b"}"))
    return is_json_lines(source.name) or is_whole


def _whole_lines(source: Source) -> Found:
    before, last_line = _around_last_line(source)
    if not _is_of_lines(source, before):
        return source
    if not _is_unfinished(last_line):
        return source._replace(seam=(before + last_line)[-_SEAM_BYTES:])
    if len(last_line) == source.size:
        return PassedOver(source.name, source.path, None if source.is_being_written else unfinished_line(source))
    # The shortened file gets its own stamp, so that the cache never gives these lines for the whole file.
    size, stamp = source.size - len(last_line), f"{source.stamp}#whole-lines"
    return source._replace(size=size, stamp=stamp, seam=before[-_SEAM_BYTES:], is_cut=True)


def _around_last_line(source: Source) -> tuple[bytes, bytes]:
    """Reads the end of a file. Returns some bytes up to and including the last line break, and all that follows it."""
    with open(source.path, "rb") as stream:
        for most in (_FIRST_LOOK_BYTES, limits.LINE_BYTES):
            start = stream.seek(max(source.size - most, 0))
            end = stream.read(source.size - start)
            cut = end.rfind(b"\n") + 1
            if not start or (cut > _SEAM_BYTES and end.find(b"\n", 0, cut - 1) >= 0):
                break
    return end[:cut], end[cut:]


def _is_unfinished(line: bytes) -> bool:
    """Whether the line is a JSON object that stops early. A digit is added in case it stops after `-` or `1.`."""
    return line.startswith(b"{") and (_stops_early(line) or _stops_early(line + b"0"))


def _stops_early(text: bytes) -> bool:
    try:
        msgspec.json.decode(text, type=msgspec.Raw)
    except (ValueError, RecursionError) as error:
        return "truncated" in str(error)
    return False
