"""Opens an input as a stream of bytes: out of its archive, and decompressed if its name says so."""

import codecs
import io
import re
from typing import cast

from meshhub.ingest.archives import open_member, open_stored
from meshhub.ingest.sources import Source

_PEEK_BYTES = 8192
_CODECS = {"gz": "gzip", "zst": "zstd"}
# What PowerShell's `>` leaves of a command that printed nothing.
BLANK_UTF16 = re.compile(rb"\xff\xfe(?:[ \r\n]\0){0,64}|\xfe\xff(?:\0[ \r\n]){0,64}")


def codec_of(source: Source) -> str | None:
    """The name of the file's compression, or None for a plain file. Only a plain file can be read from the middle."""
    name = source.path if source.member is None else source.name
    codec = _CODECS.get(name.rpartition(".")[2].lower()) if source.size else None
    return codec or (None if source.member is None else "zip")


def open_bytes(source: Source, likely_end: int | None = None) -> io.BufferedReader:
    """Opens an input's unpacked content. Reading raises `OSError` if a compressed file is damaged or cut off.

    For an object in a bucket, nothing past `likely_end` is downloaded in advance.
    """
    stored = open_stored(source, likely_end) if source.member is None else io.BufferedReader(open_member(source))
    if (codec := codec_of(source)) not in _CODECS.values():
        return cast(io.BufferedReader, stored)
    import pyarrow as pa

    return io.BufferedReader(pa.CompressedInputStream(stored, codec))


def peek(source: Source) -> bytes:
    """The first bytes of an input, unpacked if that works and otherwise as stored. Empty if it cannot be read."""
    try:
        with open_bytes(source) as stream:
            return stream.read(_PEEK_BYTES)
    except OSError:
        try:
            with open_stored(source) as stream:
                return stream.read(_PEEK_BYTES)
        except OSError:
            return b""


def text_start(head: bytes) -> bytes:
    """Strips any byte order mark and blanks from the start."""
    return head.removeprefix(codecs.BOM_UTF8).lstrip()
