"""Adds the exports that were named to a reading of the other files, each in its place among them."""

import itertools
from collections.abc import Sequence

from meshhub.common.errors import InputError
from meshhub.common.settings import Settings
from meshhub.common.text import counted
from meshhub.common.times import format_time
from meshhub.formats.database import first_release
from meshhub.formats.database.exports import Export, open_export
from meshhub.formats.database.layout import EXPORT_KIND
from meshhub.ingest.batch_pool import BatchPool
from meshhub.ingest.kept_documents import merge_documents
from meshhub.ingest.reading import Reading, Segment
from meshhub.ingest.sources import Found, Source
from meshhub.model.inputs import InputFile, chosen_by


def is_export(found: Found) -> bool:
    return isinstance(found, Source) and found.export_form is not None


def add_exports(
    reading: Reading, found: Sequence[Found], pool: BatchPool, settings: Settings, earlier: Reading | None
) -> None:
    """`reading` is of all that was `found` but the exports. One that an `earlier` reading has is not opened again."""
    reading.found = found
    sources = [each for each in found if isinstance(each, Source)]
    faults = []
    for source in filter(is_export, sources):
        known = earlier.exports.get(source) if earlier and source.is_settled else None
        try:
            reading.exports[source] = known or open_export(
                source.name, source.path, source.export_form == "parquet", pool.workspace.path, settings
            )
        except InputError as fault:
            faults.append(fault)
    reading.faults[:0] = faults
    if reading.exports:
        # A tie between copies goes to the first, so an export that kept less than the files say goes last.
        lesser = [source for source, export in reading.exports.items() if export.is_of_first_release]
        sources.sort(key=lesser.__contains__)
        _renumber(reading, sources)
        merge_documents(reading, sources)
    for export in reading.exports.values():
        reading.warnings += [f"{export.store.name}: {gap}" for gap in _gaps(export, settings)]


def _renumber(reading: Reading, order: Sequence[Source]) -> None:
    """An export is followed by the files that its rows came from, so results name those, and ties go to the first."""
    read = {source: (number, reading.files[number]) for number, source in enumerate(reading.sources)}
    segments, parts = reading.segments, itertools.count(len(reading.parts))
    reading.sources, reading.files, reading.segments = [], [], []
    numbers = {}
    for source in order:
        if source in read:
            numbers[read[source][0]] = len(reading.sources)
            reading.files.append(read[source][1])
            reading.sources.append(source)
        elif export := reading.exports.get(source):
            reading.files.append(InputFile(source.name, EXPORT_KIND, export.executions))
            reading.sources.append(source)
            part, first = next(parts), len(reading.sources)
            reading.segments += [Segment(part, piece, first + piece, 0) for piece in range(len(export.files))]
            reading.sources += [source._replace(name=file, kept_in=source.name) for file in export.files]
    reading.segments += [each._replace(file_number=numbers[each.file_number]) for each in segments]


def _gaps(export: Export, settings: Settings) -> list[str]:
    """What this run may be asked for, and the export cannot give."""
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
