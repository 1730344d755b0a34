"""The bytes of an input file, decompressed if its name says so."""

import io
from typing import BinaryIO, cast

from meshhub.loaders.discovery import Source

_CODECS = {".gz": "gzip", ".zst": "zstd"}


def codec_of(source: Source) -> str | None:
    return _CODECS.get(source.path[source.path.rfind(".") :]) if source.size else None


def open_bytes(source: Source) -> BinaryIO:
    """A damaged or cut-off compressed file raises `OSError` as it is read."""
    plain = open(source.path, "rb")  # noqa: SIM115 (the caller closes it)
    codec = codec_of(source)
    if codec is None:
        return plain
    import pyarrow as pa

    return cast(BinaryIO, io.BufferedReader(pa.CompressedInputStream(plain, codec)))
