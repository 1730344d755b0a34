"""Lets a server read a file that is still being appended to, as far as its last whole line."""

import os
import time

import msgspec

from meshhub.common import limits
from meshhub.ingest.file_names import is_json_lines
from meshhub.ingest.sources import Found, PassedOver, Source
from meshhub.ingest.streams import codec_of

RECENT_SECONDS = 60  # a file that was last written longer before the start is finished, or else cut off
_SEAM_BYTES = 256
_FIRST_LOOK_BYTES = 64 * 1024


class Follower:
    def __init__(self) -> None:
        self._written_since = time.time() - RECENT_SECONDS

    def so_far(self, found: Found) -> Found:
        """A file of JSON lines without its unfinished last line, and free to grow. Anything else as it is."""
        if not isinstance(found, Source) or found.export_form or codec_of(found):
            return found
        try:
            return _whole_lines(found) if os.stat(found.path).st_mtime >= self._written_since else found
        except OSError:
            return found  # reading it will name the fault


def unfinished_line(source: Source) -> str:
    return f"{source.name}: its last line is not written to its end yet, and is left out"


def _whole_lines(source: Source) -> Found:
    before, last_line = _around_last_line(source)
    if not (is_json_lines(source.name) or before.endswith((b"}\n", b"}\r\n"))):
        return source
    if not _is_unfinished(last_line):
        return source._replace(seam=(before + last_line)[-_SEAM_BYTES:])
    if len(last_line) == source.size:
        return PassedOver(source.name, source.path, unfinished_line(source))
    # Under a stamp of its own, so that the cache never gives these lines for the whole file.
    size, stamp = source.size - len(last_line), f"{source.stamp}#whole-lines"
    return source._replace(size=size, stamp=stamp, seam=before[-_SEAM_BYTES:], is_cut=True)


def _around_last_line(source: Source) -> tuple[bytes, bytes]:
    """Some bytes up to and with the last line break, and all that follows it."""
    with open(source.path, "rb") as stream:
        for most in (_FIRST_LOOK_BYTES, limits.LINE_BYTES):
            start = stream.seek(max(source.size - most, 0))
            end = stream.read(source.size - start)
            cut = end.rfind(b"\n") + 1
            if cut > _SEAM_BYTES or not start:
                break
    return end[:cut], end[cut:]


def _is_unfinished(line: bytes) -> bool:
    """Whether it is the start of a JSON object. One that stops within a number needs a digit to be seen as that."""
    return line.startswith(b"{") and (_stops_early(line) or _stops_early(line + b"0"))


def _stops_early(text: bytes) -> bool:
    try:
        msgspec.json.decode(text, type=msgspec.Raw)
    except (ValueError, RecursionError) as error:
        return "truncated" in str(error)
    return False
