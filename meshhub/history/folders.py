"""Writes and lists the files of a history, on a disk or in a bucket. Every method may raise `OSError`.

A run commits by creating the manifest with the next number, which fails if another run has already done so. That is why
two runs need no lock.
"""

import contextlib
import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from meshhub.common.atomic import flush
from meshhub.common.buckets.addresses import address_of, is_address
from meshhub.common.text import well_formed
from meshhub.formats.history.layout import DATA, MANIFESTS
from meshhub.ingest.discovery import history_source
from meshhub.ingest.sources import Source

_UPLOAD_BYTES = 48 * 2**20  # The total size of the files that are uploaded at the same time.


class Folder(Protocol):
    """The place of a history. Paths are relative to it, and use `/`."""

    name: str

    def newest(self) -> Source | None:
        """The history's newest manifest as an input, or None if there is no manifest."""

    def modified(self) -> dict[str, float]:
        """Lists the files in the folder, each with the time when it was written, in seconds since 1970."""

    def read(self, path: str) -> bytes: ...

    def add(self, files: Sequence[tuple[str, Path]]) -> None:
        """Copies each local file to its path in the history.

        It returns only when the copies would survive a crash, since the user may delete the inputs as soon as `ingest`
        ends.
        """

    def create(self, path: str, content: bytes) -> None:
        """Creates a file, which appears whole or not at all. Raises `FileExistsError` if the path is taken."""

    def remove(self, paths: Sequence[str]) -> None: ...


def folder_at(place: str) -> Folder:
    return _InBucket(place) if is_address(place) else _OnDisk(place)


class _OnDisk:
    def __init__(self, place: str) -> None:
        self._top = Path(place).absolute()
        self.name = well_formed(os.path.relpath(self._top))

    def newest(self) -> Source | None:
        source = history_source(str(self._top), self.name) if (self._top / MANIFESTS).is_dir() else None
        return source if source and not source.path.endswith("/") else None

    def modified(self) -> dict[str, float]:
        """Lists the files. A subfolder that is not the history's own is listed as one entry, and is not searched."""
        found = {}
        for entry in self._top.iterdir() if self._top.exists() else ():
            for file in entry.iterdir() if entry.name in (DATA, MANIFESTS) else [entry]:
                with contextlib.suppress(FileNotFoundError):  # Another run has just removed it.
                    found[file.relative_to(self._top).as_posix()] = file.lstat().st_mtime
        return found

    def read(self, path: str) -> bytes:
        return (self._top / path).read_bytes()

    def add(self, files: Sequence[tuple[str, Path]]) -> None:
        (self._top / DATA).mkdir(exist_ok=True)
        for path, file in files:
            flush(Path(shutil.copyfile(file, self._top / path)))
        flush(self._top / DATA)

    def create(self, path: str, content: bytes) -> None:
        target = self._top / path
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f"{os.urandom(12).hex()}.draft")
        try:
            draft.write_bytes(content)
            flush(draft)
            flush(self._top)
            target.hardlink_to(draft)  # Unlike a rename, this never replaces a file.
        finally:
            draft.unlink(missing_ok=True)
        flush(target.parent)

    def remove(self, paths: Sequence[str]) -> None:
        for path in paths:
            (self._top / path).unlink(missing_ok=True)


class _InBucket:
    def __init__(self, place: str) -> None:
        from meshhub.common.buckets import objects

        self._objects, self._top = objects, address_of(place)
        self.name = str(self._top)

    def newest(self) -> Source | None:
        from meshhub.ingest.listings import history_at

        return history_at(self._top)

    def modified(self) -> dict[str, float]:
        # Empty objects stand for folders.
        found = (each for each in self._objects.objects_under(self._top) if each.size)
        return {each.address.key.removeprefix(self._top.key).lstrip("/"): each.modified for each in found}

    def read(self, path: str) -> bytes:
        return self._objects.read_whole(self._top.joined(path))

    def add(self, files: Sequence[tuple[str, Path]]) -> None:
        def upload(file: tuple[str, Path]) -> None:
            self._objects.write_object(self._top.joined(file[0]), file[1])

        list(self._objects.side_by_side(upload, files, lambda file: file[1].stat().st_size, _UPLOAD_BYTES))

    def create(self, path: str, content: bytes) -> None:
        self._objects.write_object(self._top.joined(path), content, only_if_absent=True)

    def remove(self, paths: Sequence[str]) -> None:
        self._objects.delete_objects([self._top.joined(each) for each in paths])
