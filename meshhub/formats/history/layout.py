"""Defines, writes and reads the manifest of a history. `docs/history.md` describes the format to users.

Every later release must be able to read the shards' rows, the names of their files, the documents and the list of files
taken. What is `derived` from those is only a cache, which a release uses only if it made it itself.
"""

import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any

import msgspec

from meshhub.common.errors import InputError
from meshhub.common.value import Value
from meshhub.common.version import VERSION

HISTORY_KIND = "meshhub.history"
# Raise this whenever the format gains anything, or an older release would drop the addition when it writes a manifest.
FORMAT = 1
MANIFESTS = "_meshhub_manifests"
DATA = "data"
# Input files are numbered in the order in which they were taken, and a tie between two copies goes to the lower number.
# This is added to the number of a file whose rows came through an export, so that it loses to any file read directly.
BY_WAY_OF_EXPORT = 2**40

_MANIFEST_NAME = re.compile(r"[0-9]{10}\.json")
OWN_FILE = re.compile(rf"{DATA}/[0-9a-f]{{24}}\.[\w.]+\.parquet")


class StoredFile(Value, frozen=True):
    """One Parquet file of a history. `path` is relative to the history's folder."""

    path: str
    bytes: int
    crc32: int
    rows: int | None = None  # Only given for a flat table.


class StoredShard(Value, frozen=True, kw_only=True):
    """A set of whole requests that share no id with those of any other shard. Times are in microseconds since 1970.

    `tables` are those of its flat tables that have rows. `files` lists the input files that the rows came from, in the
    columns `piece`, `file` (the name) and `number`. The pieces count from 0, in the order of the numbers.
    """

    name: str
    first_start_us: int
    last_start_us: int
    first_end_us: int  # The earliest time at which any of its records or spans was last active.
    last_end_us: int
    tables: dict[str, StoredFile]
    files: StoredFile
    file_count: int

    @property
    def rows(self) -> dict[str, int]:
        return {name: each.rows or 0 for name, each in self.tables.items()}


class StoredKit(Value, frozen=True):
    """The results that were computed from one shard for one kit.

    `key` is a digest of everything that they depend on. A reader uses them only if it arrives at the same key.
    """

    key: str
    relations: dict[str, StoredFile]  # Empty if the kit's rows are in the summaries instead.


class Derived(Value, frozen=True, kw_only=True):
    """Results that are stored so that readers need not compute them.

    `kits` are listed by the shard's name and then by the kit's. A summary is one file that holds a small relation for
    all the shards, so that a reader can have it without opening each shard.
    """

    kits: dict[str, dict[str, StoredKit]]
    summaries: dict[str, StoredFile]


class Manifest(Value, frozen=True, kw_only=True):
    """One complete state of a history. Each run of `ingest` that changes anything writes a new one."""

    format: int
    written_by: str
    settings: dict[str, Any]  # The tables of `--config` that the history remembers.
    environment: str | None
    read_with_since: dict[str, datetime]  # When each of the settings in `read_with` last changed.
    cut_off: datetime | None
    files_taken: int
    taken: list[StoredFile]
    documents: list[StoredFile]
    shards: list[StoredShard]
    executions: dict[str, int]  # This and `requests` count what each shard holds, by the shard's name.
    requests: dict[str, int]
    derived: Derived

    def stored_files(self) -> Iterator[StoredFile]:
        """Yields every file that the manifest lists."""
        yield from (*self.taken, *self.documents, *self.derived.summaries.values())
        for shard in self.shards:
            yield from self.files_of_shard(shard)

    def files_of_shard(self, shard: StoredShard) -> Iterator[StoredFile]:
        yield from (shard.files, *shard.tables.values())
        for each in self.derived.kits.get(shard.name, {}).values():
            yield from each.relations.values()


EMPTY = Manifest(
    format=FORMAT,
    written_by=VERSION,
    settings={},
    environment=None,
    read_with_since={},
    cut_off=None,
    files_taken=0,
    taken=[],
    documents=[],
    shards=[],
    executions={},
    requests={},
    derived=Derived(kits={}, summaries={}),
)


class _Versioned(msgspec.Struct):
    format: int


def read_with(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Picks the settings that take effect while files are parsed. Changing one cannot affect rows already stored."""
    return {
        "[keys]": settings.get("keys") or None,
        "[attributes] keep": settings.get("attributes", {}).get("keep") or None,
    }


def manifest_name(number: int) -> str:
    return f"{number:010}.json"


def manifest_numbers(names: Iterable[str]) -> list[int]:
    return sorted(int(each.removesuffix(".json")) for each in names if _MANIFEST_NAME.fullmatch(each))


def newest_manifest(names: Iterable[str]) -> str | None:
    numbers = manifest_numbers(names)
    return manifest_name(numbers[-1]) if numbers else None


def encoded(manifest: Manifest) -> bytes:
    """The manifest as JSON. Its last key is a checksum of the text before it, since a damaged digit would parse."""
    text = msgspec.json.encode(manifest).removesuffix(b"}")
    return b'%s,"crc32":%d}\n' % (text, zlib.crc32(text))


def decoded(content: bytes, name: str) -> Manifest:
    """Parses a manifest. Raises `InputError` if it is damaged or was written in a newer format."""
    try:
        if (found := msgspec.json.decode(content, type=_Versioned).format) > FORMAT:
            problem = f"has history format {found}, and this meshhub reads up to {FORMAT}: upgrade meshhub"
            raise InputError("hub.input-schema", f"{name}: {problem}")
        manifest = msgspec.json.decode(content, type=Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise damaged(name, str(error)) from None
    text, _, checksum = content.rpartition(b',"crc32":')
    if checksum.strip() != b"%d}" % zlib.crc32(text):
        raise damaged(name, "its checksum does not match")
    if not all(OWN_FILE.fullmatch(each.path) for each in manifest.stored_files()):
        raise damaged(name, "it names a file that is not the history's own")
    return manifest


def damaged(name: str, problem: str) -> InputError:
    return InputError("hub.input-unreadable", f"{name}: is damaged ({problem}); restore it from a backup")


def missing(name: str) -> InputError:
    return InputError("hub.input-not-found", f"{name}: is missing from its history; restore it from a backup")
