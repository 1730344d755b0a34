"""Holds one reading of the files together with the engine that queries it. A `Dataset` takes its results from here."""

import dataclasses
import os
import threading
from collections.abc import Sequence
from functools import cached_property

from meshhub.analysis.given import application_tables, given_tables
from meshhub.analysis.suites import latest_suites
from meshhub.common.errors import UsageError
from meshhub.common.fingerprint import release
from meshhub.common.settings import Settings, SharedNames, with_full_names
from meshhub.engine.engine import Engine
from meshhub.ingest.batch_pool import Progress
from meshhub.ingest.loader import Loader
from meshhub.ingest.reading import Reading
from meshhub.shards.startup import start_hub_engine


def open_paths(paths: Sequence[str | os.PathLike[str]], settings: Settings, progress: Progress | None) -> "OpenReading":
    """Reads the paths and starts an engine over them. Raises the first fault in the inputs."""
    loader = Loader(paths, settings)
    try:
        return OpenReading(loader, loader.read(progress))
    except BaseException:
        loader.pool.close()
        raise


class OpenReading:
    def __init__(self, loader: Loader, reading: Reading) -> None:
        self._loader = loader
        self.reading, self.settings = reading, loader.settings
        self.cache, self.scratch_folder = loader.pool.cache, loader.pool.workspace.path
        self.suites = latest_suites(reading.eval_runs)
        self.formats = reading.sql_formats()
        self._given = given_tables(reading, self.settings, self.suites)
        self.engine = start_hub_engine(reading, self._given, self.settings, loader.pool)
        if (self.settings.applications or self.settings.config.teams) and self.shared_names:
            self.settings = with_full_names(self.settings, self.shared_names)
            self._given |= application_tables(self.settings)
        self._closed = threading.Lock()
        loader.hold()

    @cached_property
    def shared_names(self) -> SharedNames:
        return {name: full for each in self.formats for name, full in each.shared_names(self.engine).items()}

    @property
    def identity(self) -> bytes | None:
        """A cache key that is the same for the same files and settings. None if some file may still be changing."""
        if not self.engine.answers:
            return None
        settings = {name: each for name, each in vars(self.settings).items() if name != "now"}
        inputs = (self.reading.sources, self.reading.passed_over, self.reading.warnings)
        return release() + ascii([inputs, settings, self._given]).encode()

    def close(self) -> None:
        if self._closed.acquire(blocking=False):
            self.engine.close()
            self.reading.parts.clear()
            self._loader.let_go()

    @property
    def is_closed(self) -> bool:
        return self._closed.locked()

    def engine_without_window(self) -> Engine:
        """A second engine over the same reading, which the caller closes. It reads the shards that the window skips."""
        settings = dataclasses.replace(self.settings, since=None, until=None)
        given = given_tables(self.reading, settings, self.suites)
        return start_hub_engine(self.reading, given, settings, self._loader.pool)

    def without(self, files: Sequence[str]) -> "OpenReading":
        """The same paths read again, with these files set aside."""
        return open_paths(self._loader.paths, dataclasses.replace(self._loader.asked, set_aside=files), None)

    def refreshed(self) -> "OpenReading":
        """Returns itself if no file was added, changed or removed. Otherwise reads just those files into a new one."""
        if self.is_closed:
            raise UsageError("hub.closed", "this hub is closed: load it again")
        if self._loader.is_as_read(self.reading):
            return self
        return OpenReading(self._loader, self._loader.read(earlier=self.reading))
