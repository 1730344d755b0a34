"""Tells a file's kind from its content, and names the cause when it is not a kind that meshhub reads."""

import codecs
import contextlib
import json
import re
import zlib
from typing import Any, BinaryIO, NamedTuple

from meshhub.common import limits
from meshhub.common.errors import InputError, unreadable
from meshhub.formats.agboss.record_lines import banner_advice, quoted
from meshhub.formats.agboss.record_shape import RECORD_KIND
from meshhub.formats.interfaces.documents import interface_kind
from meshhub.formats.registry import SQL_FORMATS
from meshhub.ingest.file_names import is_json_lines
from meshhub.ingest.sources import Source
from meshhub.ingest.streams import BLANK_UTF16, open_bytes, peek, text_start
from meshhub.scanner.json_values import NESTED_TOO_DEEP, refuse_constant
from meshhub.scanner.shapes import ShapeError

SNAPSHOT_KIND = "describe"
EVAL_RUN_KIND = "agboss.eval-run"
BASELINE_KIND = "agboss.eval-baseline"

_HEAD_BYTES = 256 * 1024
_KINDS_READ = "a file of traces, an MCP tool list, an A2A agent card, or an AGBoss snapshot, eval run or record export"
_ONE_A_LINE = "an export holds one record a line (`jq -c` writes that)"

SIGNATURE_BYTES = 512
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


class FileKind(NamedTuple):
    """What a file turned out to be."""

    kind: str
    document: Any = None  # The decoded JSON of a snapshot, an eval run or an interface.
    is_one_value: bool = False  # Whether a file of traces is one JSON document, and not one on each line.


def identify(source: Source) -> FileKind:
    """Reads as much of a file as it takes to tell its kind. Raises `InputError` if meshhub does not read that kind."""
    try:
        with open_bytes(source) as stream:
            first_line = stream.readline(_HEAD_BYTES)
            if _is_record(first_line):
                return FileKind(RECORD_KIND)
            return _identify_slowly(source, first_line + stream.read(_HEAD_BYTES), stream)
    except OSError as error:
        raise unreadable(source.name, error) from None
    except ShapeError as error:
        raise InputError(error.code, f"{source.name}: {error.problem}") from None


def unread_content(source: Source) -> str | None:
    """A note for a file that is skipped because of its name but seems to hold traces. Otherwise `None`."""
    head = peek(source)
    if any(each.recognition.by_start(text_start(head)) for each in SQL_FORMATS):
        return "holds traces, and is not read: name it *.jsonl or *.json, or leave it out with --exclude"
    return _unread_form(head)


def _unread_form(head: bytes) -> str | None:
    return next(filter(None, (each.recognition.unread_form(head, text_start(head)) for each in SQL_FORMATS)), None)


def _is_record(line: bytes) -> bool:
    try:
        value = json.loads(line.decode())  # Unlike msgspec, this accepts half a surrogate pair.
    except (ValueError, RecursionError):
        return False
    return isinstance(value, dict) and value.get("kind") == RECORD_KIND


def _identify_slowly(source: Source, head: bytes, rest: BinaryIO) -> FileKind:
    """Identifies a file whose first line is not a record. `head` is its start, and `rest` continues from there."""

    def refusal(problem: str, code: str = "hub.input-schema") -> InputError:
        return InputError(code, f"{source.name}: {problem}")

    start = text_start(head)
    first_line = start.partition(b"\n")[0].rstrip()
    # An optional file with no record in it is left out at once, and not after each of its lines was refused.
    is_named_export = is_json_lines(source.name) and not source.is_optional
    has_records = f'"{RECORD_KIND}"'.encode() in head.replace(b"\0", b"")
    for each in SQL_FORMATS:
        if each.recognition.by_start(start):
            return FileKind(each.kind, is_one_value=each.recognition.is_one_document(start, rest))
    if words := other_kind(head):
        raise refusal(f"is {words}")
    if problem := _unread_form(head):
        raise refusal(problem)
    if compressed_ending(head):
        raise refusal("is compressed: name it *.jsonl.gz or *.jsonl.zst, after its codec")
    if has_records and b"\0" in head[:4]:
        raise refusal("is an export in UTF-16 or UTF-32, not UTF-8: save it as UTF-8")
    if has_records and start.startswith(b"["):
        raise refusal(f"holds records wrapped in an array; {_ONE_A_LINE}")

    if has_records:  # The first record may follow blank lines, or be longer than the head.
        head += rest.readline(limits.LINE_BYTES)
        if _is_record(text_start(head).partition(b"\n")[0]):
            return FileKind(RECORD_KIND)
    content = head + rest.read(max(limits.DOCUMENT_BYTES + 1 - len(head), 0))
    if BLANK_UTF16.fullmatch(head) or not content.removeprefix(codecs.BOM_UTF8).strip():
        return FileKind(RECORD_KIND)
    document, fault = _document(content)
    if isinstance(document, dict) and document.get("command") == SNAPSHOT_KIND:
        return FileKind(SNAPSHOT_KIND, document)
    if isinstance(document, dict) and document.get("kind") == EVAL_RUN_KIND:
        return FileKind(EVAL_RUN_KIND, document)
    if isinstance(document, dict) and document.get("kind") == BASELINE_KIND and not source.is_named:
        return FileKind(BASELINE_KIND, document)
    if kind := interface_kind(document):
        return FileKind(kind, document)
    if isinstance(document, dict) and "jsonrpc" in document and isinstance(error := document.get("error"), dict):
        raise refusal(f"is a server's error and not its tool list or agent card: {quoted(error.get('message'))}")
    for each in SQL_FORMATS if f'"{RECORD_KIND}"'.encode() not in content else ():
        if each.recognition.by_content(document, content):
            return FileKind(each.kind, is_one_value=each.recognition.is_one_document(text_start(content), rest))
    if has_records and first_line == b"{":
        raise refusal(f"holds pretty-printed records; {_ONE_A_LINE}")
    if is_named_export or f'"{RECORD_KIND}"'.encode() in content:
        return FileKind(RECORD_KIND)  # Its faults are then reported line by line.
    if fault:
        raise refusal(*fault)
    raise refusal(f"is not {_KINDS_READ} ({_found(document)}); --exclude leaves it out")


def _document(content: bytes) -> tuple[Any, tuple[str, str] | None]:
    """Parses `content` as one JSON value. Returns the value and `None`, or `None` and a problem with its code."""
    if len(content) > limits.DOCUMENT_BYTES:
        size = f"{limits.DOCUMENT_BYTES // limits.MIB} MiB"
        return None, (
            f"is not an export of traces or records, and is past the limit of {size} on other files",
            "hub.input-limit",
        )
    try:
        return json.loads(content, parse_constant=refuse_constant), None
    except RecursionError:
        return None, (NESTED_TOO_DEEP, "hub.input-limit")
    except UnicodeDecodeError as error:
        problem = f"is not UTF-8 or UTF-16 (byte {error.start + 1}): save it as UTF-8"
    except json.JSONDecodeError as error:
        is_cut_off = error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated")
        cause = "it is cut off" if is_cut_off else f"{error.msg} at line {error.lineno}, column {error.colno}"
        problem = f"is not JSON: {banner_advice(error.doc) or cause}"
    except ValueError as error:
        problem = f"is not JSON: {error}"
    return None, (problem, "hub.input-schema")


def _found(document: Any) -> str:
    if not isinstance(document, dict):
        return "found JSON that is not an object"
    marker = next((key for key in ("kind", "command") if key in document), None)
    return f"found {marker} {quoted(document[marker])}" if marker else 'found no "kind" or "command"'


def other_kind(head: bytes) -> str | None:
    """Recognises a file that is not JSON by its first bytes, and says what it is and what to do. Otherwise None."""
    if compressed_ending(head) == ".gz":  # Most tar archives are gzipped.
        with contextlib.suppress(zlib.error):
            head = zlib.decompressobj(wbits=31).decompress(head, SIGNATURE_BYTES)
    return next((words for pattern, words in _KINDS.items() if re.match(pattern, head, re.DOTALL)), None)


def starts_as_zip(head: bytes) -> bool:
    return bool(re.match(_ZIP, head))


def starts_as_database(head: bytes) -> bool:
    return bool(re.match(_DUCKDB, head, re.DOTALL))


def compressed_ending(head: bytes) -> str:
    """The ending `.gz` or `.zst` that fits the content's compression, or an empty string."""
    return next((ending for ending, start in _CODECS.items() if head.startswith(start)), "")
