"""The manifest of a history, and the columns of the files that it names. `docs/history.md` describes them to users.

The flat rows, their files' names, the documents and the list of what was taken are the stored format, which every later
release must read. What is `derived` from them serves only the release that made it.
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
# Rises whenever the stored format gains anything, since a release that did not know of it would drop it.
FORMAT = 1
MANIFESTS = "_meshhub_manifests"
DATA = "data"
# A file's `number` is its place in the order of taking, plus this if it came by way of an export. Ties go to the lower.
BY_WAY_OF_EXPORT = 2**40

_MANIFEST_NAME = re.compile(r"[0-9]{10}\.json")
OWN_FILE = re.compile(rf"{DATA}/[0-9a-f]{{24}}\.[\w.]+\.parquet")


class StoredFile(Value, frozen=True):
    """`path` is from the history's folder."""

    path: str
    bytes: int
    crc32: int
    rows: int | None = None  # stated for a flat table


class StoredShard(Value, frozen=True, kw_only=True):
    """Whole requests, which share no id with those of another shard. Times are in microseconds since 1970.

    `tables` are its flat tables that have rows. `files` has the `piece`, `file` and `number` of each file that they
    came from, and the pieces count from 0 in the order of the numbers.
    """

    name: str
    first_start_us: int
    last_start_us: int
    first_end_us: int  # the earliest last activity of any of its records or spans
    last_end_us: int
    tables: dict[str, StoredFile]
    files: StoredFile
    file_count: int

    @property
    def rows(self) -> dict[str, int]:
        return {name: each.rows or 0 for name, each in self.tables.items()}


class StoredKit(Value, frozen=True):
    """The relations of one kit of one shard. They hold only under `key`, a digest of all that they depend on."""

    key: str
    relations: dict[str, StoredFile]  # empty for a kit that the summaries hold


class Derived(Value, frozen=True, kw_only=True):
    """`kits` go by a shard's name and then their own. A summary is a small relation of all shards, in one file."""

    kits: dict[str, dict[str, StoredKit]]
    summaries: dict[str, StoredFile]


class Manifest(Value, frozen=True, kw_only=True):
    format: int
    written_by: str
    settings: dict[str, Any]  # tables as in `--config`
    environment: str | None
    read_with_since: dict[str, datetime]  # by a setting that applies as files are read, when it last changed
    cut_off: datetime | None
    files_taken: int
    taken: list[StoredFile]
    documents: list[StoredFile]
    shards: list[StoredShard]
    executions: dict[str, int]  # by a shard's name
    requests: dict[str, int]
    derived: Derived

    def stored_files(self) -> Iterator[StoredFile]:
        """Every file that it names."""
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
    """Of the tables of `--config`, the settings that apply as files are read, and so not to what is stored."""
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
    """JSON whose last key is a checksum of the text before it, since a changed digit would still read."""
    text = msgspec.json.encode(manifest).removesuffix(b"}")
    return b'%s,"crc32":%d}\n' % (text, zlib.crc32(text))


def decoded(content: bytes, name: str) -> Manifest:
    """Raises `InputError` for one that is damaged, or of a newer meshhub."""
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
