"""Opens a history at its newest manifest, and hands out its files once their checksums match. It never writes."""

import os
import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from meshhub.common.buckets.addresses import StoredObject, address_of, is_address
from meshhub.common.errors import InputError, unreadable
from meshhub.common.fingerprint import checksum_of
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
    """Reads the manifest. Raises `InputError` if it is damaged or was written in a newer format."""
    manifests, _, file = source.path.rpartition("/")
    folder, name = os.path.dirname(manifests), f"{source.name}/{layout.MANIFESTS}/{file}"
    if not file:
        if os.path.exists(os.path.join(folder, layout.DATA)):
            raise layout.missing(f"{name}*.json")
        return History(source.name, folder, layout.EMPTY, pool)  # Its first run is creating it right now.
    try:
        with open_stored(source) as stream:
            return History(source.name, folder, layout.decoded(stream.read(), name), pool)
    except OSError as error:
        raise unreadable(name, error) from None


class History:
    """A history as one manifest describes it. `folder` is its path, or its address in a bucket."""

    def __init__(self, name: str, folder: str, manifest: Manifest, pool: BatchPool) -> None:
        self.name, self.folder, self.manifest = name, folder, manifest
        self._pool = pool
        self._checked: dict[StoredFile, str] = {}
        self._copies: list[Batch] = []
        self._lock = threading.Lock()

    def trust(self, file: StoredFile, path: str) -> None:
        """Registers a file that this run has just written at `path`, so that it is read there without a check."""
        self._checked[file] = path

    def paths_of(self, files: Iterable[StoredFile]) -> list[str]:
        """Returns a local path for each file, after checking or downloading it if this run has not yet.

        Raises an `InputError` that names a file which is missing or damaged.
        """
        wanted = list(files)
        with self._lock:
            if unchecked := [each for each in dict.fromkeys(wanted) if each not in self._checked]:
                paths = self._download(unchecked) if is_address(self.folder) else self._check_all(unchecked)
                self._checked.update(zip(unchecked, paths, strict=True))
        return [self._checked[each] for each in wanted]

    def _name_of(self, file: StoredFile) -> str:
        return f"{self.name}/{file.path}"

    def _check_all(self, files: Sequence[StoredFile]) -> list[str]:
        with ThreadPoolExecutor(self._pool.thread_count, "meshhub-check") as threads:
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
        """Checks that the files exist with the right size, so that a loss is noticed even if no query reads them.

        This is skipped in a bucket, where it would cost a request for each file.
        """
        for file in () if is_address(self.folder) else files:
            try:
                is_whole = os.stat(os.path.join(self.folder, file.path)).st_size == file.bytes
            except OSError:
                is_whole = False
            if not is_whole:
                self._check(file)

    def faults(self) -> list[InputError]:
        """Checks every file, and returns all faults. It works in steps, so that few downloads are on disk at once."""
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
        """Reads these columns of each file into Python. The files must be small."""
        if not files:
            return []
        import pyarrow.parquet as pq

        tables = (pq.ParquetFile(path).read(columns) for path in self.paths_of(files))
        return [list(zip(*(table[name].to_pylist() for name in columns), strict=True)) for table in tables]

    def documents(self) -> list[Content]:
        """Reads the snapshots, eval runs and interfaces. If two rows have the same key, the later one counts."""
        rows = self.rows_of(self.manifest.documents, ("key", "kind", "content"))
        newest = {key: (kind, content) for own in rows for key, kind, content in own}
        try:
            return [document_of(*each) for each in newest.values()]
        except ValueError as error:
            raise layout.damaged(self.name, str(error)) from None

    def files_of(self, shards: Sequence[StoredShard]) -> list[list[tuple[int, str]]]:
        """For each shard, lists the number and the name of the input file that each of its pieces came from."""
        return self.rows_of([each.files for each in shards], ("number", "file"))
