"""The paths that a hub comes from, which can be read again. A reading is of files that held still while it lasted."""

import os
from collections.abc import Sequence
from pathlib import Path

from meshhub.common.errors import InputError, UsageError, unreadable
from meshhub.common.settings import Settings
from meshhub.ingest.batch_pool import BatchPool, Progress
from meshhub.ingest.discovery import Source, find_sources
from meshhub.ingest.findings import OnFault
from meshhub.ingest.reading import Reading, read_inputs

_ATTEMPTS = 3


class Loader:
    """It keeps what its hubs share on disk until the last of them lets go."""

    def __init__(self, paths: Sequence[str | os.PathLike[str]], settings: Settings) -> None:
        if not paths:
            raise UsageError("usage.missing-argument", "no path given: name the files or folders to read")
        self.paths = [os.fspath(path) for path in paths]
        self.settings = settings
        self.pool = BatchPool(settings)
        self._base = str(Path.cwd())
        self._holders = 0

    def hold(self) -> None:
        self._holders += 1

    def let_go(self) -> None:
        self._holders -= 1
        if self._holders <= 0:
            self.pool.close()

    def find(self) -> list[Source | InputError]:
        return find_sources(self.paths, self.settings.exclude, self._base)

    def is_as_read(self, reading: Reading) -> bool:
        """Whether the files are still just those of the reading. One that was then too fresh to tell is not."""
        return self.find() == reading.sources and all(source.is_settled for source in reading.sources)

    def read(self, progress: Progress | None = None, earlier: Reading | None = None) -> Reading:
        """Raises the first fault."""
        reading = self.survey("skip" if self.settings.skip_bad_lines else "stop", progress, earlier)
        if reading.faults:
            raise reading.faults[0]
        return reading

    def survey(self, on_fault: OnFault, progress: Progress | None = None, earlier: Reading | None = None) -> Reading:
        """Leaves the faults in the reading."""
        for _ in range(_ATTEMPTS):
            found = self.find()
            reading = earlier = read_inputs(found, self.pool, on_fault, progress, earlier)
            changed = [each for each in found if isinstance(each, Source) and each.has_changed()]
            if not changed:
                break
        reading.faults[:0] = [unreadable(each.name, "it keeps changing; wait until it is written") for each in changed]
        if not (reading.files or reading.faults):
            reading.warnings.append(f"no .json or .jsonl file found in {', '.join(self.paths)}")
        return reading
