"""Reads a hub's paths, at first and again on each refresh. If a file changes during a reading, it starts over."""

import dataclasses
import os
from collections.abc import Sequence
from pathlib import Path

from meshhub.common.errors import InputError, UsageError, unreadable
from meshhub.common.settings import Settings
from meshhub.common.text import counted
from meshhub.ingest.archives import close_archives
from meshhub.ingest.batch import OnFault
from meshhub.ingest.batch_pool import BatchPool, Progress
from meshhub.ingest.discovery import find_sources, identities_of
from meshhub.ingest.growing import Follower, unfinished_line
from meshhub.ingest.reading import FILES_NAMED, Reading, read_inputs
from meshhub.ingest.sources import Found, Source, outcome_of
from meshhub.ingest.standard_input import STDIN_PATH, save_standard_input
from meshhub.ingest.stores import Stores, is_store

_ATTEMPTS = 3


class Loader:
    """Reads one list of paths, and owns the temporary files of all the hubs that are made from its readings.

    Each hub calls `hold` and later `let_go`, and the last to let go deletes the files. `asked` are the user's settings.
    `settings` adds what the exports and histories of the last reading remember.
    """

    def __init__(self, paths: Sequence[str | os.PathLike[str]], settings: Settings) -> None:
        if not paths:
            raise UsageError("usage.missing-argument", "no path given: name the files or folders to read")
        self.paths = [os.fspath(path) for path in paths]
        self.asked = self.settings = settings
        is_never_read_again = self.paths == [STDIN_PATH] and not settings.scheduler
        self.pool = BatchPool(dataclasses.replace(settings, cache=False) if is_never_read_again else settings)
        self._base = str(Path.cwd())
        self._holders = 0
        self._follower = Follower(follows_all=settings.follows_files)
        self._stdin: str | None = None

    def hold(self) -> None:
        self._holders += 1

    def let_go(self) -> None:
        self._holders -= 1
        if self._holders <= 0:
            self.pool.close()

    def find(self) -> list[Found]:
        if STDIN_PATH in self.paths and not self._stdin:
            shared = self.pool.cache if self.settings.scheduler else None  # A cluster's workers see only the cache.
            self._stdin = save_standard_input((shared or self.pool).workspace.path)
        settings = self.settings
        found = find_sources(self.paths, settings.exclude, self._base, stdin=self._stdin, set_aside=settings.set_aside)
        return list(map(self._follower.so_far, found))

    def is_as_read(self, reading: Reading) -> bool:
        """Whether no file was added, changed or removed since `reading`. It is False if a file was too new to tell."""
        return self.find() == reading.found and all(source.is_settled for source in reading.sources)

    def read(self, progress: Progress | None = None, earlier: Reading | None = None) -> Reading:
        """Reads the inputs, and raises the first fault. What `earlier` has already read is reused."""
        reading = self.survey("skip" if self.settings.skip_bad_lines else "stop", progress, earlier)
        if reading.faults:
            raise reading.faults[0]
        return reading

    def survey(self, on_fault: OnFault, progress: Progress | None = None, earlier: Reading | None = None) -> Reading:
        """Reads the inputs, and lists the faults in the reading instead of raising them."""
        for _ in range(_ATTEMPTS):
            found = self.find()
            reading = earlier = self._read(found, on_fault, progress, earlier)
            changed = {each: _keeps_changing(each) for each in found if isinstance(each, Source) and each.has_changed()}
            if not changed:
                break
        if changed and all(each.is_optional for each in changed):
            found = [
                outcome_of(changed[each], each) if isinstance(each, Source) and each in changed else each
                for each in found
            ]
            reading = self._read(found, on_fault, progress, earlier)
        else:
            reading.faults[:0] = changed.values()
        close_archives()
        self._tell_of_passed_over(reading)
        reading.warnings += [
            unfinished_line(each) for each in reading.sources if each.is_cut and not each.is_being_written
        ]
        if not (reading.files or reading.faults):
            reading.warnings.append(nothing_found(self.paths))
        return reading

    def _read(
        self, found: list[Found], on_fault: OnFault, progress: Progress | None, earlier: Reading | None
    ) -> Reading:
        stores = Stores(found, self.pool, self.asked, earlier)
        self.settings = stores.settings
        if not stores.faults:
            self.settings.require_known_teams()
        self.pool.read_with(self.settings)
        reading = read_inputs([each for each in found if not is_store(each)], self.pool, on_fault, progress, earlier)
        stores.add_to(reading)
        return reading

    def _tell_of_passed_over(self, reading: Reading) -> None:
        """Warns of files that were not read. The run's own outputs are left out, so a second run reports the same."""
        outputs = identities_of(self.settings.outputs, self._base)
        reading.passed_over = [
            each
            for each in reading.passed_over
            if not (outputs and outputs & identities_of([each.path, os.path.dirname(each.path)], self._base))
        ]
        warnings = [each.warning for each in reading.passed_over if each.warning]
        reading.warnings += warnings[:FILES_NAMED]
        if rest := len(warnings[FILES_NAMED:]):
            reading.warnings.append(
                f"{counted(rest, 'more file')} that may hold records left out: see inputs.passedOver"
            )


def nothing_found(paths: Sequence[str]) -> str:
    return f"no .json or .jsonl file found in {', '.join(paths)}"


def _keeps_changing(source: Source) -> InputError:
    return unreadable(source.name, "it keeps changing; wait until it is written")
