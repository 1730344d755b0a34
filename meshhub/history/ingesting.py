"""One run of `meshhub ingest`: reads what is new, works out the history's next state, and commits it or starts over."""

import contextlib
import dataclasses
import os
import time
from collections.abc import Iterator, Sequence
from datetime import datetime

from msgspec.structs import replace

from meshhub.analysis.given import given_tables
from meshhub.common.atomic import unwritable
from meshhub.common.config import with_remembered
from meshhub.common.errors import InputError, UsageError, reason_of
from meshhub.common.settings import Settings
from meshhub.common.text import counted
from meshhub.common.times import format_time
from meshhub.common.value import Value
from meshhub.common.version import VERSION
from meshhub.formats.history import layout
from meshhub.formats.history.layout import Manifest
from meshhub.history.committing import Draft, create_manifest, remove_unneeded
from meshhub.history.deriving import derive
from meshhub.history.folders import Folder, folder_at
from meshhub.history.lists import appended, new_documents
from meshhub.history.rows import RowAdder
from meshhub.history.taken import Sifted, TakenFiles, table_of
from meshhub.ingest.batch_pool import Progress, room_on_disk
from meshhub.ingest.histories import History, open_history
from meshhub.ingest.loader import Loader, nothing_found
from meshhub.ingest.reading import Reading
from meshhub.ingest.sources import Found, Source


class Ingested(Value, frozen=True, kw_only=True):
    """What one run did, and what the history holds after it.

    `new` and `known` count input files, and a file that has grown counts as new. `executions`, `requests` and `bytes`
    are the totals of the history. Of the requests older than the cut-off, `dropped` were in the history before, and
    `left_out` came with this run.
    """

    history: str
    new: int
    known: int
    executions: int
    requests: int
    dropped: int
    left_out: int
    cut_off: str | None = None
    bytes: int


def ingest(
    paths: Sequence[str],
    into: str,
    settings: Settings,
    cut_off: datetime | None,
    *,
    is_forced: bool,
    progress: Progress | None,
) -> tuple[Ingested, list[str]]:
    """Adds the files to the history at `into`, and returns the result and the warnings.

    If this raises, the history is either unchanged or wholly updated, and it is safe to run again.
    """
    run = _Run(paths, folder_at(into), settings, cut_off, is_forced)
    with contextlib.closing(run.loader.pool):
        # It tries again only if another run has committed. A run that keeps losing stops at `LONGEST_RUN_SECONDS`.
        while not (outcome := run.attempt(progress)):
            progress = None
    try:
        remove_unneeded(run.folder)
    except (OSError, InputError) as error:
        reason = reason_of(error) if isinstance(error, OSError) else error.message
        outcome[1].append(f"{run.folder.name}: files that it no longer needs were not removed: {reason}")
    return outcome


class _NewFilesLoader(Loader):
    """A loader that finds only what the history has not taken yet. It skips the history, if the paths lead to it."""

    taken_files: TakenFiles
    own_manifests: str
    sifted: Sifted

    def find(self) -> list[Found]:
        self.sifted = self.taken_files.sift([each for each in super().find() if not self._is_own(each)])
        return self.sifted.unread

    def _is_own(self, found: Found) -> bool:
        return isinstance(found, Source) and found.export_form == "history" and _folder_of(found) == self.own_manifests


def _folder_of(manifest: Source) -> str:
    folder = manifest.path.rpartition("/")[0]
    return folder if manifest.in_bucket else os.path.realpath(folder)


class _Run:
    def __init__(
        self, paths: Sequence[str], folder: Folder, settings: Settings, cut_off: datetime | None, is_forced: bool
    ) -> None:
        self.folder, self._asked, self._cut_off, self._is_forced = folder, settings, cut_off, is_forced
        self._started = time.time()
        # The files are read only once, so caching them is useless. But a cluster's workers write their parts there.
        self.loader = _NewFilesLoader(paths, dataclasses.replace(settings, cache=bool(settings.scheduler)))
        self._reading: Reading | None = None  # Kept so that a second attempt need not parse the files again.

    def attempt(self, progress: Progress | None) -> tuple[Ingested, list[str]] | None:
        """Reads, stores, derives and commits once. Returns None if another run has changed the history meanwhile."""
        history, number = self._open()
        before, loader, pool = history.manifest, self.loader, self.loader.pool
        config, overridden = with_remembered(self._asked.config, before.settings, history.name)
        environment = before.environment if self._asked.environment is None else self._asked.environment
        loader.asked = dataclasses.replace(loader.asked, config=config, environment=environment)
        loader.taken_files = TakenFiles(history)
        self._reading = reading = loader.read(progress, self._reading)
        # A cut-off is remembered, so it also holds in later runs that have no `--keep`.
        settings, cut_off = loader.settings, max(filter(None, (self._cut_off, before.cut_off)), default=None)

        draft, scratch = Draft(self.folder, history, number or 0, self._started), pool.temporary_batch()
        adder = RowAdder(reading, history, given_tables(reading, settings, {}), settings, pool)
        rows = adder.add(draft, cut_off, erases_from_all=not set(settings.config.spans.drop) <= _dropped_by(before))
        derivation = derive(rows.shards, history, settings, pool, draft)
        # Old requests among the new files count as lost only at the first cut-off. Later they are expected stragglers.
        self._refuse_to_lose_most(
            rows.dropped + (0 if before.cut_off else rows.left_out), sum(derivation.requests.values())
        )
        documents = new_documents(reading, history)
        entries = table_of([*loader.sifted.entries, *loader.taken_files.entries_of(reading)])
        with room_on_disk():
            after = replace(
                before,
                format=layout.FORMAT,
                written_by=VERSION,
                settings=dict(settings.config.lasting),
                environment=settings.environment,
                read_with_since=before.read_with_since
                | dict.fromkeys(_changed_parse_settings(before, settings), settings.now),
                cut_off=cut_off,
                files_taken=before.files_taken + len(reading.sources),
                taken=appended(before.taken, entries, "taken", history, draft, scratch.folder),
                documents=appended(before.documents, documents.rows, "documents", history, draft, scratch.folder),
                shards=rows.shards,
                executions=derivation.executions,
                requests=derivation.requests,
                derived=derivation.derived,
            )
        with self._writing():
            # A new history begins with an empty manifest. If this run is killed, the next then knows the folder.
            if number is None:
                create_manifest(self.folder, 0, layout.EMPTY)
            if after != before and not draft.commit(after):
                return None

        known = loader.sifted.known + documents.known_files
        told = [each for each in reading.warnings if not (known and each == nothing_found(loader.paths))]
        result = Ingested(
            history=history.name,
            new=len(reading.files) - documents.known_files,
            known=known,
            executions=sum(after.executions.values()),
            requests=sum(after.requests.values()),
            dropped=rows.dropped,
            left_out=rows.left_out,
            cut_off=format_time(cut_off) if cut_off else None,
            bytes=sum(each.bytes for each in after.stored_files()),
        )
        changes = (f"{history.name}: {each}" for each in self._changes(before, settings, overridden))
        return result, [*told, *documents.warnings, *changes]

    def _open(self) -> tuple[History, int | None]:
        """Returns the history and the number of its newest manifest, which is None if the history is new."""
        name, pool = self.folder.name, self.loader.pool
        with self._writing():
            source = self.folder.newest()
            if not source and (
                others := [each for each in self.folder.modified() if not _is_allowed_in_a_new_history(each)]
            ):
                source = self.folder.newest()  # Another run may have made the history just now.
                if not source and any(map(layout.OWN_FILE.fullmatch, others)):
                    raise layout.missing(f"{name}/{layout.MANIFESTS}")
                if not source:
                    raise unwritable(
                        name, f"it holds other files, such as {min(others)}; name a new or an empty folder"
                    )
        self.loader.own_manifests = _folder_of(source) if source else ""
        if not source:
            return History(name, name, layout.EMPTY, pool), None
        history = open_history(source, pool)
        history.require_present(history.manifest.stored_files())
        return history, layout.manifest_numbers([source.path.rpartition("/")[2]])[0]

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except NotADirectoryError:
            advice = "a history is a folder. To move an export into one, name the export as an input"
            raise unwritable(self.folder.name, f"it is a file, and {advice}") from None
        except OSError as error:
            raise unwritable(self.folder.name, reason_of(error)) from None

    def _refuse_to_lose_most(self, lost: int, kept: int) -> None:
        if self._cut_off and lost > kept and not self._is_forced:
            loss = f"{lost:,} of {counted(lost + kept, 'request', grouped=True)}"
            problem = f"--keep would drop {loss}, all last active before {format_time(self._cut_off)}"
            raise UsageError("usage.option-value", f"{problem}; add --force if you mean that")

    def _changes(self, before: Manifest, settings: Settings, overridden: Sequence[str]) -> Iterator[str]:
        """Yields a warning for each way in which this run changes how the history is read."""
        if overridden:
            yield f"from now on it remembers {', '.join(overridden)} as in {self._asked.config.file}"
        for name in _changed_parse_settings(before, settings):
            yield f"{name} applies only to the files that it takes from {format_time(settings.now)} on"
        if before.environment not in (None, settings.environment):
            yield f"from now on it shows the environment {settings.environment}, and not {before.environment}"
        if self._cut_off and before.cut_off and self._cut_off < before.cut_off:
            yield f"it has dropped what came before {format_time(before.cut_off)}, so it keeps nothing older than that"


def _is_allowed_in_a_new_history(path: str) -> bool:
    return path.startswith((".", f"{layout.MANIFESTS}/")) or path == "lost+found"


def _dropped_by(manifest: Manifest) -> set[str]:
    globs = manifest.settings.get("attributes", {}).get("drop", [])
    return {each.strip() for each in ([globs] if isinstance(globs, str) else globs)}


def _changed_parse_settings(before: Manifest, settings: Settings) -> list[str]:
    """Names the settings of `layout.read_with` that differ from those with which the stored rows were parsed."""
    earlier, now = layout.read_with(before.settings), layout.read_with(settings.config.lasting)
    return [name for name in now if now[name] != earlier[name]] if before.shards else []
