"""Opens a history by its newest manifest, and hands out its files once they are checked. It never writes to one."""

import os
import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from meshhub.common.buckets.addresses import StoredObject, address_of, is_address
from meshhub.common.errors import InputError, unreadable
from meshhub.common.fingerprint import checksum_of
from meshhub.common.machine import usable_cores
from meshhub.formats.database.documents import Content, document_of
from meshhub.formats.history import layout
from meshhub.formats.history.layout import Manifest, StoredFile, StoredShard
from meshhub.ingest.archives import open_stored
from meshhub.ingest.batch import Batch
from meshhub.ingest.batch_pool import BatchPool
from meshhub.ingest.downloads import checksum_of_copy, local_copies, path_of_copy
from meshhub.ingest.sources import Source

_FILES_A_STEP = 64


def open_history(source: Source, pool: BatchPool) -> "History":
    """Raises `InputError` if its manifest is damaged, or of a newer meshhub."""
    manifests, _, file = source.path.rpartition("/")
    folder, name = os.path.dirname(manifests), f"{source.name}/{layout.MANIFESTS}/{file}"
    if not file:
        if os.path.exists(os.path.join(folder, layout.DATA)):
            raise layout.missing(f"{name}*.json")
        return History(source.name, folder, layout.EMPTY, pool)  # its first run is making it at this moment
    try:
        with open_stored(source) as stream:
            return History(source.name, folder, layout.decoded(stream.read(), name), pool)
    except OSError as error:
        raise unreadable(name, error) from None


class History:
    """One state of a history. `folder` is its path, or its address in a bucket."""

    def __init__(self, name: str, folder: str, manifest: Manifest, pool: BatchPool) -> None:
        self.name, self.folder, self.manifest = name, folder, manifest
        self._pool = pool
        self._checked: dict[StoredFile, str] = {}
        self._copies: list[Batch] = []
        self._lock = threading.Lock()

    def trust(self, file: StoredFile, path: str) -> None:
        """For a file that this run has just written, and of which it has a copy at `path`."""
        self._checked[file] = path

    def paths_of(self, files: Iterable[StoredFile]) -> list[str]:
        """Where DuckDB can read each. Raises `InputError`, with its name, for one that is missing or damaged."""
        wanted = list(files)
        with self._lock:
            if unchecked := [each for each in dict.fromkeys(wanted) if each not in self._checked]:
                paths = self._download(unchecked) if is_address(self.folder) else self._check_all(unchecked)
                self._checked.update(zip(unchecked, paths, strict=True))
        return [self._checked[each] for each in wanted]

    def _name_of(self, file: StoredFile) -> str:
        return f"{self.name}/{file.path}"

    def _check_all(self, files: Sequence[StoredFile]) -> list[str]:
        with ThreadPoolExecutor(usable_cores(), "meshhub-check") as threads:
            return list(threads.map(self._check, files))

    def _check(self, file: StoredFile) -> str:
        path = os.path.join(self.folder, file.path)
        try:
            checksum = checksum_of(path)
        except FileNotFoundError:
            raise layout.missing(self._name_of(file)) from None
        except OSError as error:
            raise unreadable(self._name_of(file), error) from None
        self._require_checksum(file, checksum)
        return path

    def _download(self, files: Sequence[StoredFile]) -> list[str]:
        top = address_of(self.folder)
        wanted = {StoredObject(top.joined(each.path), each.bytes, None, 0): each.crc32 for each in files}
        copies = local_copies(wanted, self._pool)
        for file, copy in zip(files, copies, strict=True):
            self._require_checksum(file, checksum_of_copy(copy))
        self._copies += copies
        return list(map(path_of_copy, copies))

    def _require_checksum(self, file: StoredFile, checksum: int) -> None:
        if checksum != file.crc32:
            raise layout.damaged(self._name_of(file), "its checksum does not match")

    def require_present(self, files: Iterable[StoredFile]) -> None:
        """On a disk, a quick look at files that no query may come to read, so that a loss does not go unnoticed."""
        for file in () if is_address(self.folder) else files:
            try:
                is_whole = os.stat(os.path.join(self.folder, file.path)).st_size == file.bytes
            except OSError:
                is_whole = False
            if not is_whole:
                self._check(file)

    def faults(self) -> list[InputError]:
        """Reads every file through. Of a bucket's, only those of one step are on the disk at a time."""
        files, faults = list(self.manifest.stored_files()), list[InputError]()
        for start in range(0, len(files), _FILES_A_STEP):
            step = files[start : start + _FILES_A_STEP]
            if self._fault_in(step):
                faults += filter(None, (self._fault_in([each]) for each in step))
        return faults

    def _fault_in(self, files: Sequence[StoredFile]) -> InputError | None:
        try:
            History(self.name, self.folder, self.manifest, self._pool).paths_of(files)
        except InputError as fault:
            return fault
        return None

    def rows_of(self, files: Sequence[StoredFile], columns: Sequence[str]) -> list[list[tuple[Any, ...]]]:
        """For each of these small files, its rows."""
        if not files:
            return []
        import pyarrow.parquet as pq

        tables = (pq.ParquetFile(path).read(columns) for path in self.paths_of(files))
        return [list(zip(*(table[name].to_pylist() for name in columns), strict=True)) for table in tables]

    def documents(self) -> list[Content]:
        """Its snapshots, eval runs and interfaces. Of two rows with one key, the later has replaced the earlier."""
        rows = self.rows_of(self.manifest.documents, ("key", "kind", "content"))
        newest = {key: (kind, content) for own in rows for key, kind, content in own}
        try:
            return [document_of(*each) for each in newest.values()]
        except ValueError as error:
            raise layout.damaged(self.name, str(error)) from None

    def files_of(self, shards: Sequence[StoredShard]) -> list[list[tuple[int, str]]]:
        """For each shard, the number and the name of the file of each of its pieces."""
        return self.rows_of([each.files for each in shards], ("number", "file"))
