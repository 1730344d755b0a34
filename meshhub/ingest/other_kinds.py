"""Recognises files that are not JSON by their first bytes, so that a refusal can say what the file is."""

import contextlib
import re
import zlib

HEAD_BYTES = 512
_UNPACK = "unpack it, or pack its files as a .zip"

_ZIP = rb"PK(\x03\x04|\x05\x06)"
_DUCKDB = rb".{8}DUCK.{2}\0{6}"
_CODECS = {".gz": b"\x1f\x8b", ".zst": b"\x28\xb5\x2f\xfd"}
_KINDS = {
    _ZIP: "a zip archive: name it *.zip",
    _DUCKDB: "a DuckDB database, which is read only where you name it, and not compressed",
    rb"PAR1": "a Parquet file: name the folder that `meshhub export --format parquet` wrote",
    rb"SQLite format 3\0": "an SQLite database, which meshhub does not read",
    rb".{257}ustar(\x0000|  \0)": f"a tar archive: {_UNPACK}",
    rb"7z\xbc\xaf": f"a 7-Zip archive: {_UNPACK}",
    rb"Rar!\x1a": f"a RAR archive: {_UNPACK}",
    rb"BZh[1-9]": "compressed with bzip2: unpack it, or use gzip or zstd",
    rb"\xfd7zXZ": "compressed with xz: unpack it, or use gzip or zstd",
    rb"\x04\x22\x4d\x18": "compressed with LZ4: unpack it, or use gzip or zstd",
    rb"%PDF-": "a PDF document, which meshhub does not read",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture, which meshhub does not read",
    rb"(?i:\s*<(!doctype html|html))": "an HTML page, as a report is, or a download that ended at a login",
    rb"\s*<\?xml": "an XML document, such as a storage service sends in place of a file that it refuses",
    rb"((event|id):[^\n]*\n){0,2}data: ?\{": "a stream of server-sent events: keep its JSON with `sed -n s/^data://p`",
    rb"version https://git-lfs": "a Git LFS pointer: fetch the file with `git lfs pull`",
}


def other_kind(head: bytes) -> str | None:
    """Says what a file that starts with `head` is, and what to do about it. Returns `None` if it may be JSON."""
    if compressed_ending(head) == ".gz":  # Most tar archives are gzipped.
        with contextlib.suppress(zlib.error):
            head = zlib.decompressobj(wbits=31).decompress(head, HEAD_BYTES)
    return next((words for pattern, words in _KINDS.items() if re.match(pattern, head, re.DOTALL)), None)


def starts_as_zip(head: bytes) -> bool:
    return bool(re.match(_ZIP, head))


def starts_as_database(head: bytes) -> bool:
    return bool(re.match(_DUCKDB, head, re.DOTALL))


def compressed_ending(head: bytes) -> str:
    """The ending `.gz` or `.zst` that fits the content's compression, or an empty string."""
    return next((ending for ending, start in _CODECS.items() if head.startswith(start)), "")
