"""Keeps batches and the answers of queries between runs. Anything in doubt is a miss, so no result ever changes.

An entry is a folder that appears by one rename and never changes. A run reads it through hard links of its own, so
neither another run nor `clear` can take a file away while it is in use.
"""

import contextlib
import hashlib
import itertools
import os
import shutil
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import msgspec

from meshhub.common import limits
from meshhub.common.buckets.addresses import is_address
from meshhub.common.fingerprint import checksum_of, release
from meshhub.common.settings import parse_size
from meshhub.common.text import well_formed
from meshhub.ingest.batch import Batch, Part, part_file
from meshhub.ingest.sources import Source
from meshhub.ingest.workspace import Workspace, remove_abandoned

_MANIFEST = "manifest"
_ENTRY_NAMES = "[0-9a-f]" * 16 + "-" + "[0-9a-f]" * 16 + "-*"


class Entry(NamedTuple):
    """One folder of the cache, named KEY-DIGEST-SIZE. The digest is that of its manifest."""

    path: Path
    bytes: int
    used_ns: int


def cache_folder() -> Path:
    """The cache's folder. It lies inside `MESHHUB_CACHE_DIR`, since the user may keep other things there too."""
    if not (root := os.environ.get("MESHHUB_CACHE_DIR")):
        import platformdirs

        root = platformdirs.user_cache_dir("meshhub")
    return Path(root).expanduser().absolute() / "meshhub-parts"


def size_limit() -> int:
    given = parse_size(os.environ.get("MESHHUB_CACHE_SIZE") or None, "MESHHUB_CACHE_SIZE")
    return limits.CACHE_BYTES if given is None else given


def entries(folder: Path) -> list[Entry]:
    """Lists the cache's entries, the least recently used first."""
    found = []
    for path in folder.glob(_ENTRY_NAMES):
        with contextlib.suppress(OSError, ValueError):
            found.append(Entry(path, int(path.name.split("-")[2]), path.stat().st_mtime_ns))
    return sorted(found, key=lambda entry: entry.used_ns)


def clear(folder: Path) -> list[Entry]:
    """Removes every entry and whatever killed runs have left. Returns the entries that were removed."""
    remove_abandoned(folder)
    found = entries(folder)
    for entry in found:
        shutil.rmtree(entry.path, ignore_errors=True)
    return [entry for entry in found if not entry.path.exists()]


class Cache:
    """The cache folder. The constructor raises `OSError` if it cannot be written or belongs to another user.

    `read_with` describes the settings that affect parsing. A batch is reused only under the same settings.
    `threads` check the files of an entry, which is most of the work of a second run on a large hub.
    """

    def __init__(self, read_with: str, threads: int) -> None:
        self.read_with, self._threads = read_with, threads
        self._limit = size_limit()
        self._folder = cache_folder()
        if "\\" in (name := str(self._folder)) or name != well_formed(name):
            raise OSError(f"DuckDB cannot open files under {name!r}")
        self._folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._folder.mkdir(mode=0o700, exist_ok=True)
        if self._folder.stat().st_uid != os.getuid():
            raise PermissionError(f"{self._folder} belongs to another user")
        self._folder.chmod(0o700)
        self.workspace = Workspace(self._folder)
        self._folder_numbers = itertools.count(1)

    def new_folder(self) -> Path:
        folder = self.workspace.path / str(next(self._folder_numbers))
        folder.mkdir()
        return folder

    def batches_of(self, sources: Sequence[Source]) -> Iterator[Batch]:
        """Yields intact batches that hold any of these files. The newest come first, since they tend to hold most."""
        wanted = {source.stamp for source in sources}
        homes = {self._home(folder) for folder in {os.path.dirname(source.path) for source in sources}}
        for entry in reversed(entries(self._folder) if wanted else []):
            if wanted and entry.path.name.partition("-")[0] in homes and (batch := self._borrow(entry.path, wanted)):
                wanted -= batch.stamps
                yield batch

    def _home(self, folder: str) -> str:
        """The key of the entries for the files in `folder`. It lets a run skip the entries of other folders."""
        return _digest(
            release()
            + self.read_with.encode()
            + os.fsencode(folder if is_address(folder) else os.path.realpath(folder))
        )

    def _borrow(self, entry: Path, wanted: set[str]) -> Batch | None:
        """Links an entry's files into this run's workspace, if it has a wanted stamp. A damaged entry is deleted."""
        try:
            parts = msgspec.msgpack.decode(_manifest(entry), type=list[Part])
            if wanted.isdisjoint(stamp for part in parts for stamp in part.stamps):
                return None
            folder = self.new_folder()
            batch = Batch(parts, folder)
            checksums = dict(_link(parts, entry, folder))
            with ThreadPoolExecutor(self._threads) as threads:
                if list(threads.map(checksum_of, checksums)) != list(checksums.values()):
                    raise ValueError("damaged part")
            os.utime(entry)
            return batch
        except (OSError, ValueError):
            shutil.rmtree(entry, ignore_errors=True)
            return None

    def keep(self, batch: Batch, first: Source) -> None:
        """Caches a batch under the folder of `first`, which is one of its files. A failure to do so is ignored."""
        self._keep_in(self._home(os.path.dirname(first.path)), batch)

    def keep_for(self, key: str, batch: Batch) -> None:
        self._keep_in(_digest(key.encode()), batch)

    def batches_for(self, keys: Sequence[str]) -> dict[str, Batch]:
        by_home, found = {_digest(key.encode()): key for key in keys}, {}
        for entry in self._folder.glob(_ENTRY_NAMES):
            key = by_home.get(entry.name.partition("-")[0])
            if key and key not in found and (batch := self._borrow(entry, {key})):
                found[key] = batch
        return found

    def _keep_in(self, home: str, batch: Batch) -> None:
        if batch.overflow or any(part.tables for part in batch.parts):
            return
        with contextlib.suppress(OSError):
            draft = self.new_folder()
            size = sum(os.path.getsize(file) for file, _ in _link(batch.parts, batch.folder, draft))
            self._publish(draft, home, msgspec.msgpack.encode(batch.parts), size)

    def _publish(self, draft: Path, key: str, manifest: bytes, size: int = 0) -> None:
        (draft / _MANIFEST).write_bytes(manifest)
        draft.rename(self._folder / f"{key}-{_digest(manifest)}-{size + len(manifest)}")

    def recall(self, question: bytes) -> bytes | None:
        """Returns the answer that `remember` last stored for this question, or None."""
        for entry in self._folder.glob(f"{_digest(question)}-*"):
            with contextlib.suppress(OSError, ValueError):
                os.utime(entry)
                return _manifest(entry)
        return None

    def remember(self, question: bytes, answer: bytes) -> None:
        with contextlib.suppress(OSError):
            for entry in self._folder.glob(f"{_digest(question)}-*"):
                shutil.rmtree(entry)
            self._publish(self.new_folder(), _digest(question), answer)
            self.trim()

    def trim(self) -> None:
        """Drops the least recently used entries, down to the limits on size and number."""
        found = entries(self._folder)
        size = sum(entry.bytes for entry in found)
        for dropped, entry in enumerate(found):
            if size <= self._limit and len(found) - dropped <= limits.CACHE_ENTRIES:
                return
            shutil.rmtree(entry.path, ignore_errors=True)
            size -= entry.bytes


def _manifest(entry: Path) -> bytes:
    manifest = (entry / _MANIFEST).read_bytes()
    if _digest(manifest) != entry.name.split("-")[1]:
        raise ValueError("damaged manifest")
    return manifest


def _link(parts: Sequence[Part], source: Path, target: Path) -> Iterator[tuple[str, int]]:
    for number, part in enumerate(parts):
        for table, checksum in part.checksums.items():
            os.link(part_file(source, number, table), file := part_file(target, number, table))
            yield file, checksum


def _digest(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=8).hexdigest()
