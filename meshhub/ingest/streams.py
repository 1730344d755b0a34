"""The bytes of an input file, decompressed if its name says so."""

import io
import re

from meshhub.ingest.discovery import Source

_CODECS = {".gz": "gzip", ".zst": "zstd"}
# What PowerShell's `>` leaves of a command that printed nothing.
BLANK_UTF16 = re.compile(rb"\xff\xfe(?:[ \r\n]\0){0,64}|\xfe\xff(?:\0[ \r\n]){0,64}")


def codec_of(source: Source) -> str | None:
    return _CODECS.get(source.path[source.path.rfind(".") :]) if source.size else None


def open_bytes(source: Source) -> io.BufferedReader:
    """A damaged or cut-off compressed file raises `OSError` as it is read."""
    plain = open(source.path, "rb")  # noqa: SIM115 (the caller closes it)
    codec = codec_of(source)
    if codec is None:
        return plain
    import pyarrow as pa

    return io.BufferedReader(pa.CompressedInputStream(plain, codec))
