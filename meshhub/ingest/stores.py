"""Opens the stores among the inputs, which are exports and histories, and adds them to the reading of the files."""

import dataclasses
import itertools
import os
import tempfile
from collections.abc import Iterator, Sequence
from datetime import datetime

from meshhub.common.buckets.addresses import address_of
from meshhub.common.config import Table, with_remembered
from meshhub.common.errors import InputError, unreadable
from meshhub.common.settings import Settings
from meshhub.common.text import counted
from meshhub.common.times import format_time, to_epoch_us
from meshhub.formats.database import first_release
from meshhub.formats.database.exports import Export, open_export
from meshhub.formats.database.layout import EXPORT_KIND, PARQUET_MARKER
from meshhub.formats.history.layout import BY_WAY_OF_EXPORT, HISTORY_KIND, StoredShard, read_with
from meshhub.ingest.batch_pool import BatchPool, room_on_disk
from meshhub.ingest.downloads import local_copies, path_of_copy
from meshhub.ingest.histories import History, open_history
from meshhub.ingest.kept_documents import merge_documents
from meshhub.ingest.reading import Reading, Segment, StoredPart
from meshhub.ingest.sources import Found, Source
from meshhub.model.inputs import InputFile, chosen_by


def is_store(found: Found) -> bool:
    return isinstance(found, Source) and found.export_form is not None


class Stores:
    """The exports and histories among the inputs. One that an `earlier` reading has opened is not opened again.

    They are opened before any file is parsed, since the `settings` that they remember affect the parsing.
    """

    def __init__(self, found: Sequence[Found], pool: BatchPool, settings: Settings, earlier: Reading | None) -> None:
        self._found, self.settings = found, settings
        self._exports: dict[Source, Export] = {}
        self._histories: dict[Source, History] = {}
        self.faults: list[InputError] = []
        self._notes: list[str] = []
        for source in (each for each in found if isinstance(each, Source) and each.export_form):
            try:
                self._open(source, pool, earlier if source.is_settled else None)
            except InputError as fault:
                self.faults.append(fault)

    def _open(self, source: Source, pool: BatchPool, earlier: Reading | None) -> None:
        remembered: Table
        if source.export_form == "history":
            self._histories[source] = history = (earlier and earlier.histories.get(source)) or open_history(
                source, pool
            )
            remembered, environment = history.manifest.settings, history.manifest.environment
        else:
            self._exports[source] = export = (earlier and earlier.exports.get(source)) or _open_export(
                source, pool, self.settings
            )
            remembered, environment = export.settings, None
        config, overridden = with_remembered(self.settings.config, remembered, source.name)
        if overridden:
            winner = config.file or "an input named before it"
            self._notes.append(f"{source.name}: {winner} overrides what it remembers of {', '.join(overridden)}")
        chosen = environment if self.settings.environment is None else self.settings.environment
        self.settings = dataclasses.replace(self.settings, config=config, environment=chosen)

    def add_to(self, reading: Reading) -> None:
        """Adds the stores, their documents and their warnings to a reading of all the other inputs."""
        reading.found, reading.exports, reading.histories = self._found, self._exports, self._histories
        reading.faults[:0] = self.faults
        if self._exports or self._histories:
            # The first of two equal copies counts. An export of the first release kept fewer fields, so it goes last.
            lesser = [source for source, export in self._exports.items() if export.is_of_first_release]
            sources = sorted((each for each in self._found if isinstance(each, Source)), key=lesser.__contains__)
            try:
                _FileNumbering(reading, self.settings).renumber(sources)
                merge_documents(reading, sources)
            except InputError as fault:
                reading.faults.insert(0, fault)
        for export in self._exports.values():
            reading.warnings += [f"{export.store.name}: {gap}" for gap in _gaps(export, self.settings)]
        for history in self._histories.values():
            self._notes += [f"{history.name}: {each}" for each in _settings_not_applied(history, self.settings)]
        reading.warnings += self._notes
        reading.notes_on_settings = self._notes


def _open_export(source: Source, pool: BatchPool, settings: Settings) -> Export:
    """Opens an export. One in a bucket is first downloaded into a local folder."""
    is_parquet, scratch = source.export_form == "parquet", pool.workspace.path
    if not source.in_bucket:
        return open_export(source.name, source.path, is_parquet, scratch, settings)
    from meshhub.common.buckets.objects import objects_under

    try:
        tables = objects_under(address_of(source.name)) if is_parquet else [source.in_bucket]
    except OSError as error:
        raise unreadable(source.name, error) from None
    prefix = source.in_bucket.address.key.removesuffix(PARQUET_MARKER) if is_parquet else ""
    named = {each.address.key.removeprefix(prefix) if is_parquet else "export": each for each in tables}
    named = {
        name: each for name, each in named.items() if "/" not in name and (name.endswith(".parquet") or not is_parquet)
    }
    copies = local_copies(dict.fromkeys(named.values()), pool)
    with room_on_disk():
        folder = tempfile.mkdtemp(dir=(pool.cache or pool).workspace.path)
        for name, copy in zip(named, copies, strict=True):
            os.link(path_of_copy(copy), os.path.join(folder, name))
    path = os.path.join(folder, PARQUET_MARKER if is_parquet else "export")
    return open_export(source.name, path, is_parquet, scratch, settings)


class _FileNumbering:
    """Renumbers a reading's files so that each store is followed by the original files that its rows came from.

    Results can then name those files, and a tie between two copies goes to the input that was named first.
    """

    def __init__(self, reading: Reading, settings: Settings) -> None:
        self._reading, self._settings = reading, settings
        self._export_places = itertools.count(len(reading.parts))
        self._stored_places = itertools.count(len(reading.parts) + len(reading.exports))
        # Files that reached a history through an export are numbered last. Each has the parts and pieces of its rows.
        self._last: list[tuple[Source, list[tuple[int, int]]]] = []

    def renumber(self, order: Sequence[Source]) -> None:
        reading = self._reading
        read = {source: (number, reading.files[number]) for number, source in enumerate(reading.sources)}
        segments, numbers = reading.segments, {}
        reading.sources, reading.files, reading.segments = [], [], []
        exports = {source: next(self._export_places) for source in reading.exports}
        for source in order:
            if source in read:
                numbers[read[source][0]] = len(reading.sources)
                self._add(source, read[source][1])
            elif export := reading.exports.get(source):
                self._add(source, InputFile(source.name, EXPORT_KIND, export.executions))
                for piece, file in enumerate(export.files):
                    self._add_kept(source._replace(name=file, kept_in=source.name), [(exports[source], piece)])
            elif history := reading.histories.get(source):
                sized = source._replace(size=sum(each.bytes for each in history.manifest.stored_files()))
                self._add(sized, InputFile(source.name, HISTORY_KIND, sum(history.manifest.executions.values())))
                self._add_shards(source, history)
        for kept in self._last:
            self._add_kept(*kept)
        reading.segments += [each._replace(file_number=numbers[each.file_number]) for each in segments]

    def _add(self, source: Source, file: InputFile) -> None:
        self._reading.files.append(file)
        self._reading.sources.append(source)

    def _add_kept(self, source: Source, pieces: Sequence[tuple[int, int]]) -> None:
        number = len(self._reading.sources)
        self._reading.segments += [Segment(part, piece, number, 0) for part, piece in pieces]
        self._reading.sources.append(source)

    def _add_shards(self, source: Source, history: History) -> None:
        """Adds a history's shards, and the files that their rows came from.

        If the history is the only input with rows, just the shards in the window are opened. Otherwise all are, since
        another input's rows may belong with any of them.
        """
        reading = self._reading
        own = [StoredPart(next(self._stored_places), history, each) for each in history.manifest.shards]
        reading.stored += own
        is_alone = not (reading.parts or reading.exports) and len(reading.histories) == 1
        opened = [each for each in own if not is_alone or _is_in_window(each.shard, self._settings)] or own[-1:]
        history.require_present(file for each in opened for file in history.manifest.files_of_shard(each.shard))
        pieces: dict[tuple[int, str], list[tuple[int, int]]] = {}
        for part, files in zip(opened, history.files_of([each.shard for each in opened]), strict=True):
            for piece, file in enumerate(files):
                pieces.setdefault(file, []).append((part.place, piece))
        for (number, name), places in sorted(pieces.items()):
            kept = source._replace(name=name, kept_in=source.name)
            if number >= BY_WAY_OF_EXPORT:
                self._last.append((kept, places))
            else:
                self._add_kept(kept, places)


def _is_in_window(shard: StoredShard, settings: Settings) -> bool:
    return settings.window_reaches(shard.first_start_us, shard.last_start_us)


def _settings_not_applied(history: History, settings: Settings) -> Iterator[str]:
    """Yields a warning for each setting, such as `[keys]`, that was not in force when the window's rows were parsed."""
    manifest = history.manifest
    starts = [each.first_start_us for each in manifest.shards if _is_in_window(each, settings)]
    for name, value in read_with(settings.config.lasting).items() if starts else ():
        since: datetime | None = manifest.read_with_since.get(name)
        if value != read_with(manifest.settings)[name]:
            yield f"{name} applies as files are read, so it changes nothing that the history has taken"
        elif since and min(starts) < to_epoch_us(since):
            yield f"{name} applies only to the files that it took from {format_time(since)} on"


def _gaps(export: Export, settings: Settings) -> list[str]:
    """Returns a warning for each thing that this run may ask for and that the export left out."""
    gaps = []
    if export.is_of_first_release:
        gaps.append(f"is an export of the first release, which kept no {first_release.LACKS}")
    if export.since and not (settings.since and settings.since >= export.since):
        gaps.append(f"was exported with --since, and has no records from before {format_time(export.since)}")
    if export.until and not (settings.until and settings.until <= export.until):
        gaps.append(f"was exported with --until, and has no records from {format_time(export.until)} on")
    if export.narrowed_to not in (None, chosen_by(settings)):
        gaps.append(f"was exported for {export.narrowed_to} only")
    if export.skipped_lines:
        gaps.append(f"was exported without {counted(export.skipped_lines, 'bad line')}")
    return gaps
