"""Makes a run's files part of a history all at once, and removes the files that no reader or run can still need."""

import contextlib
import os
import time
from pathlib import Path

from meshhub.common.errors import UsageError
from meshhub.common.fingerprint import checksum_of
from meshhub.formats.history import layout
from meshhub.formats.history.layout import DATA, MANIFESTS, Manifest, StoredFile
from meshhub.history.folders import Folder
from meshhub.ingest.histories import History

GRACE_SECONDS = 24 * 3600  # How long a file stays after the last manifest that listed it was replaced.
# A longer run is refused, since another run may have removed its files as unneeded. The hour allows for clock skew.
LONGEST_RUN_SECONDS = GRACE_SECONDS - 3600


class Draft:
    """The files that a run has made, which lie in temporary folders until it commits."""

    def __init__(self, folder: Folder, base: History, base_number: int, started: float) -> None:
        self._folder, self._base, self._number, self._started = folder, base, base_number + 1, started
        self._local: dict[StoredFile, Path] = {}

    def add(self, local: str, kind: str, rows: int | None = None, checksum: int | None = None) -> StoredFile:
        """Gives a local file its name in the history. `kind`, such as a table's name, only makes that name readable.

        The file is read for its checksum unless the caller already has it.
        """
        path, size = f"{DATA}/{os.urandom(12).hex()}.{kind}.parquet", Path(local).stat().st_size
        file = StoredFile(path, size, checksum_of(local) if checksum is None else checksum, rows)
        self._local[file] = Path(local)
        self._base.trust(file, local)
        return file

    def commit(self, manifest: Manifest) -> bool:
        """Copies in the new files that `manifest` lists, and then creates it.

        Returns False if another run committed first. The history is then just as that run left it.
        """
        files = [(each.path, self._local[each]) for each in manifest.stored_files() if each in self._local]
        try:
            self._require_young()
            self._folder.add(files)
            self._require_young()
        except BaseException:
            self._take_back(files)
            raise
        # If this raises, the manifest may have been created all the same, so the files must then stay.
        if not (is_ours := create_manifest(self._folder, self._number, manifest)):
            self._take_back(files)
        return is_ours

    def _require_young(self) -> None:
        if time.time() - self._started > LONGEST_RUN_SECONDS:
            problem = "this run began about a day ago, so other runs may have removed its files; nothing was changed"
            raise UsageError("hub.output-unwritable", f"cannot write {self._folder.name}: {problem}, so run it again")

    def _take_back(self, files: list[tuple[str, Path]]) -> None:
        with contextlib.suppress(OSError):  # A later run removes whatever is left.
            self._folder.remove([path for path, _ in files])


def create_manifest(folder: Folder, number: int, manifest: Manifest) -> bool:
    """Tries to create the manifest with this number, and returns whether it now has this content.

    An existing manifest is compared, since a request to a bucket that is retried may find what its first try wrote.
    """
    path, content = f"{MANIFESTS}/{layout.manifest_name(number)}", layout.encoded(manifest)
    try:
        folder.create(path, content)
    except FileExistsError:
        return folder.read(path) == content
    return True


def remove_unneeded(folder: Folder) -> None:
    """Removes manifests that were replaced over a day ago, and day-old files that no remaining manifest lists."""
    long_ago, modified = time.time() - GRACE_SECONDS, folder.modified()
    numbers = layout.manifest_numbers(
        each.removeprefix(f"{MANIFESTS}/") for each in modified if each.startswith(MANIFESTS)
    )
    manifests = [f"{MANIFESTS}/{layout.manifest_name(each)}" for each in numbers]
    oldest_needed = max((place for place, each in enumerate(manifests) if modified[each] < long_ago), default=0)
    old = {path for path, moment in modified.items() if moment < long_ago}
    unneeded = {each for each in old if layout.OWN_FILE.fullmatch(each)} if manifests else set()
    for path in reversed(manifests[oldest_needed:]):
        if unneeded:
            unneeded -= {
                each.path for each in layout.decoded(folder.read(path), f"{folder.name}/{path}").stored_files()
            }
    drafts = [each for each in old if each.startswith(f"{MANIFESTS}/") and each.endswith(".draft")]
    folder.remove([*manifests[:oldest_needed], *drafts, *sorted(unneeded)])
