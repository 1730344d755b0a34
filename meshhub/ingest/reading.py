"""Reads every input once into a `Reading`. Faults are listed in file order, however the work was shared out."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from meshhub.common.errors import InputError, unreadable
from meshhub.common.text import counted
from meshhub.formats.agboss.record_shape import RECORD_KIND
from meshhub.formats.contract import SqlFormat
from meshhub.formats.database.exports import Export
from meshhub.formats.history.layout import StoredKit, StoredShard
from meshhub.formats.registry import SQL_FORMATS
from meshhub.ingest.batch import Batch, OnFault, PieceOutcome
from meshhub.ingest.batch_pool import BatchPool, Progress
from meshhub.ingest.blocks import Layout
from meshhub.ingest.documents import Document, Identified, identify_all
from meshhub.ingest.downloads import UnreadObjects
from meshhub.ingest.file_names import is_json_lines
from meshhub.ingest.histories import History
from meshhub.ingest.kinds import EVAL_RUN_KIND, SNAPSHOT_KIND
from meshhub.ingest.sources import Found, PassedOver, Source, outcome_of
from meshhub.model.declared import EvalRun, Snapshot
from meshhub.model.inputs import InputFile
from meshhub.model.interfaces import Interface

FILES_NAMED = 20  # The most files that the warnings of one kind name.
_LEFT_OUT = {cause: words for each in SQL_FORMATS for cause, words in each.left_out.items()}


class Segment(NamedTuple):
    """Says which input file a piece of a part came from, and how many of that file's lines come before the piece."""

    part: int
    piece: int
    file_number: int
    lines_before: int


class StoredPart(NamedTuple):
    """One shard of a history, as a part of a reading. `place` is the number that `Segment.part` knows it by."""

    place: int
    history: History
    shard: StoredShard

    @property
    def kits(self) -> dict[str, StoredKit]:
        return self.history.manifest.derived.kits.get(self.shard.name, {})


@dataclass
class Reading:
    """Everything that was read from the paths: the parsed parts, the documents, the warnings and the faults.

    Each of `parts` is a batch and a position in it. `Segment.part` counts through `parts`, then `exports`, then
    `stored`. `Segment.file_number` is a position in `sources`, which lists the `files` and, after each export or
    history, the original files whose rows it holds.
    """

    found: Sequence[Found] = ()
    sources: list[Source] = field(default_factory=list)
    files: list[InputFile] = field(default_factory=list)
    passed_over: list[PassedOver] = field(default_factory=list)
    documents: dict[Source, Document] = field(default_factory=dict)
    snapshots: list[Snapshot] = field(default_factory=list)
    eval_runs: list[EvalRun] = field(default_factory=list)
    interfaces: list[Interface] = field(default_factory=list)
    parts: list[tuple[Batch, int]] = field(default_factory=list)
    exports: dict[Source, Export] = field(default_factory=dict)
    histories: dict[Source, History] = field(default_factory=dict)
    stored: list[StoredPart] = field(default_factory=list)
    segments: list[Segment] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    notes_on_settings: list[str] = field(default_factory=list)  # The warnings that cast no doubt on the inputs.
    faults: list[InputError] = field(default_factory=list)

    def sql_formats(self) -> list[SqlFormat]:
        """The formats, such as OTLP, of which any input has rows."""
        parts = [batch.parts[number] for batch, number in self.parts]
        tables = {name for part in parts for name in (*part.checksums, *part.tables)}
        tables.update(*(export.filled for export in self.exports.values()))
        tables.update(*(each.shard.tables for each in self.stored))
        return [each for each in SQL_FORMATS if each.table in tables]


def read_inputs(
    found: Sequence[Found],
    pool: BatchPool,
    on_fault: OnFault,
    progress: Progress | None = None,
    earlier: Reading | None = None,
) -> Reading:
    """Reads the files that are not exports or histories. What `earlier` has already read is not read again.

    If the result has `faults`, the rest of it may be incomplete.
    """
    batches = pool.known([each for each in found if isinstance(each, Source)])
    if on_fault == "list":  # A run that skipped bad lines cached only the first fault of each piece.
        batches = {stamp: batch for stamp, batch in batches.items() if all(part.is_clean for part in batch.parts)}
    # Telling an object's kind beforehand would download it twice, so that waits until its turn to be parsed.
    objects = UnreadObjects(found, batches, earlier.documents if earlier else {}, pool.cache, on_fault)
    downloaded, faults = _read_lines(objects.sources, objects.layouts_of, pool, on_fault, progress)
    objects.keep_documents()
    batches |= downloaded
    outcomes = identify_all(found, {*batches, *objects.of_lines}, objects.documents, stop_at_fault=on_fault != "list")
    unread = {each.source: each.layout for each in outcomes if isinstance(each, Identified) and each.layout}
    fresh, more_faults = _read_lines(
        list(unread), lambda files: [(each, unread[each]) for each in files], pool, on_fault, progress
    )
    faults |= more_faults
    builder = _ReadingBuilder(
        [each.stamp for each in found if isinstance(each, Source)], batches | fresh, faults, on_fault
    )
    builder.reading.found = found
    for each in outcomes:
        if isinstance(each, Identified):
            builder.add(each)
        else:
            builder.leave_out(each)
    return builder.finish()


def _read_lines(
    files: Sequence[Source],
    layouts_of: Callable[[Sequence[Source]], Iterable[tuple[Source, Layout]]],
    pool: BatchPool,
    on_fault: OnFault,
    progress: Progress | None,
) -> tuple[dict[str, Batch], dict[str, InputError]]:
    """Parses files of records or spans. Optional files get a pass of their own, in which a bad line stops nothing."""
    required = [each for each in files if not each.is_optional]
    optional = [each for each in files if each.is_optional]
    total = sum(each.size for each in files)

    def progress_from(start: int) -> Progress | None:
        return progress and (lambda done, _: progress(start + done, total))

    batches, faults = pool.read(required, layouts_of(required), on_fault, progress_from(0))
    more_batches, more_faults = pool.read(
        optional, layouts_of(optional), "skip", progress_from(sum(each.size for each in required))
    )
    return batches | more_batches, faults | more_faults


class _ReadingBuilder:
    """Assembles a `Reading` from the outcome of each file in turn, and adds up the counts for its warnings."""

    def __init__(
        self, stamps: Sequence[str], batches: dict[str, Batch], faults: dict[str, InputError], on_fault: OnFault
    ) -> None:
        self.reading = Reading()
        self._faults = faults
        self._on_fault = on_fault
        self._masked_times: Counter[str] = Counter()
        self._mistyped: Counter[str] = Counter()
        self._left_out: dict[str, Counter[str]] = {cause: Counter() for cause in _LEFT_OUT}
        self._pieces: dict[str, list[tuple[int, int, PieceOutcome]]] = {}
        # Parts are numbered in the order of the files. The cache's order would give them other numbers in each run.
        for batch in dict.fromkeys(batches[stamp] for stamp in stamps if stamp in batches):
            for number, part in enumerate(batch.parts):
                for piece, (stamp, found) in enumerate(zip(part.stamps, part.findings, strict=True)):
                    if batches.get(stamp) is batch:
                        self._pieces.setdefault(stamp, []).append((len(self.reading.parts), piece, found))
                self.reading.parts.append((batch, number))

    def leave_out(self, outcome: PassedOver | InputError) -> None:
        if isinstance(outcome, InputError):
            self.reading.faults.append(outcome)
        else:
            self.reading.passed_over.append(outcome)

    def add(self, identified: Identified) -> None:
        source, document, is_copy, _ = identified
        faults = [] if document else self._faults_of(source)
        if faults and source.is_optional:
            self.leave_out(outcome_of(faults[0], source))
            return
        self.reading.faults += faults
        self.reading.files.append(self._document(source, document, is_copy) if document else self._record_file(source))
        self.reading.sources.append(source)

    def _document(self, source: Source, document: Document, is_copy: bool) -> InputFile:
        reading, content = self.reading, document.content
        reading.documents[source] = document
        reading.warnings += [] if is_copy else document.warnings
        if isinstance(content, EvalRun):
            reading.eval_runs.append(content)
            return InputFile(source.name, EVAL_RUN_KIND, 1)
        if isinstance(content, Interface):
            reading.interfaces += [] if is_copy else [content]
            return InputFile(source.name, content.kind, 1)
        reading.snapshots += [] if is_copy else [content]
        return InputFile(source.name, SNAPSHOT_KIND, 1)

    def _faults_of(self, source: Source) -> list[InputError]:
        faults, lines = [], source.lines_taken
        for _, _, found in self._pieces.get(source.stamp, ()):
            if found.unreadable:
                faults.append(unreadable(source.name, found.unreadable))
                break
            if self._on_fault != "skip":
                faults += [fault.as_error(source.name, lines) for fault in found.faults]
            lines += found.lines
        return faults + ([self._faults[source.stamp]] if source.stamp in self._faults else [])

    def _record_file(self, source: Source) -> InputFile:
        reading, lines, records, bad_lines = self.reading, source.lines_taken, 0, 0
        kind = RECORD_KIND
        for part, piece, found in self._pieces.get(source.stamp, ()):
            kind = found.kind
            reading.segments.append(Segment(part, piece, len(reading.files), lines))
            if found.unreadable:
                break
            self._masked_times[source.name] += found.masked_times
            self._mistyped[source.name] += found.mistyped
            for cause, by_file in self._left_out.items():
                by_file[source.name] += found.others.get(cause, 0)
            lines, records, bad_lines = lines + found.lines, records + found.records, bad_lines + found.bad_lines
        if kind == RECORD_KIND and not (
            records + bad_lines + source.lines_taken or source.stamp in self._faults or is_json_lines(source.name)
        ):
            reading.warnings.append(f"{source.name}: is empty, and was read as an export with no records")
        return InputFile(source.name, kind, records, bad_lines or None)

    def finish(self) -> Reading:
        if masked := +self._masked_times:
            times = counted(sum(masked.values()), "time")
            self.reading.warnings.append(f"{times} of steps or tool calls did not parse, now null: {_listed(masked)}")
        if lenient := +self._mistyped:
            fields = counted(lenient.total(), "optional field")
            self.reading.warnings.append(f"{fields} had the wrong type, now absent: {_listed(lenient)}")
        for cause, (thing, trait) in _LEFT_OUT.items():
            if by_file := +self._left_out[cause]:
                self.reading.warnings.append(f"left out {counted(by_file.total(), thing)} {trait}: {_listed(by_file)}")
        documents = self.reading.documents.items()
        if mistyped := {source.name: each.mistyped_fields for source, each in documents if each.mistyped_fields}:
            fields = counted(sum(mistyped.values()), "field")
            problem = f"{fields} of eval runs (chaos, profile) had the wrong type, now absent"
            self.reading.warnings.append(f"{problem}: {_listed(mistyped)}")
        skipped = {each.file: each.skipped_lines for each in self.reading.files if each.skipped_lines}
        if skipped and self._on_fault == "skip":
            self.reading.warnings.append(f"skipped {counted(sum(skipped.values()), 'bad line')}: {_listed(skipped)}")
        return self.reading


def _listed(counts: dict[str, int]) -> str:
    named = [f"{file} ({count})" for file, count in counts.items()]
    rest = len(named) - FILES_NAMED
    return ", ".join(named[:FILES_NAMED]) + (f" and {counted(rest, 'more file')}" if rest > 0 else "")
