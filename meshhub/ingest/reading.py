"""Reads every input once, and gives the faults in file order however the work was shared out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from meshhub.common.errors import InputError, unreadable
from meshhub.common.text import counted
from meshhub.formats.agboss.eval_runs import read_eval_run
from meshhub.formats.agboss.record_shape import RECORD_KIND
from meshhub.formats.agboss.snapshots import duplicate_of, read_snapshot
from meshhub.ingest.batch import Batch
from meshhub.ingest.batch_pool import BatchPool, Progress
from meshhub.ingest.discovery import RECORD_FILE_ENDINGS, Source
from meshhub.ingest.findings import Findings, OnFault
from meshhub.ingest.kinds import EVAL_RUN_KIND, SNAPSHOT_KIND, identify
from meshhub.model.declared import EvalRun, Snapshot
from meshhub.model.inputs import InputFile

_FILES_NAMED = 20


class Document(NamedTuple):
    content: Snapshot | EvalRun
    warnings: list[str]


class Segment(NamedTuple):
    """Where a piece of a part belongs among the inputs."""

    part: int
    piece: int
    file_number: int
    lines_before: int


@dataclass
class Reading:
    """`sources` and `files` share their numbering. `parts` are batches with a part's number in them."""

    sources: list[Source] = field(default_factory=list)
    files: list[InputFile] = field(default_factory=list)
    documents: dict[Source, Document] = field(default_factory=dict)
    parts: list[tuple[Batch, int]] = field(default_factory=list)
    segments: list[Segment] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    faults: list[InputError] = field(default_factory=list)

    @property
    def snapshots(self) -> list[Snapshot]:
        return [content for content, _ in self.documents.values() if isinstance(content, Snapshot)]

    @property
    def eval_runs(self) -> list[EvalRun]:
        return [content for content, _ in self.documents.values() if isinstance(content, EvalRun)]


def read_inputs(
    found: Sequence[Source | InputError],
    pool: BatchPool,
    on_fault: OnFault,
    progress: Progress | None = None,
    earlier: Reading | None = None,
) -> Reading:
    """The result is only of use if it has no `faults`. What an `earlier` reading holds is not read again."""
    batches = pool.known([each for each in found if isinstance(each, Source)])
    if on_fault == "list":  # a run that skipped bad lines kept only the first of each piece
        batches = {stamp: batch for stamp, batch in batches.items() if all(part.is_clean for part in batch.parts)}
    identified = []
    for each in _identified(found, batches, earlier.documents if earlier else {}):
        identified.append(each)
        if isinstance(each, InputError) and on_fault != "list":
            break
    exports = [each[0] for each in identified if isinstance(each, tuple) and each[1] is None]
    fresh, faults = pool.read([each for each in exports if each.stamp not in batches], on_fault, progress)
    tally = _Tally(batches | fresh, faults, on_fault)
    for each in identified:
        if isinstance(each, InputError):
            tally.reading.faults.append(each)
        else:
            tally.add(*each)
    return tally.finish()


def _identified(
    found: Sequence[Source | InputError], batches: dict[str, Batch], documents: dict[Source, Document]
) -> Iterator[tuple[Source, Document | None] | InputError]:
    """An export has no document."""
    described: dict[tuple[str, str], Snapshot] = {}
    for source in found:
        try:
            if isinstance(source, InputError):
                raise source
            document = documents.get(source) if source.is_settled else None
            if not document and source.stamp not in batches:
                document = read_document(source)
            if document and isinstance(snapshot := document.content, Snapshot):
                if fault := duplicate_of(snapshot, described):
                    raise fault
                described[snapshot.name, snapshot.version] = snapshot
            yield source, document
        except InputError as fault:
            yield fault


def read_document(source: Source) -> Document | None:
    """`None` for an export."""
    kind, content = identify(source)
    if content is None:
        return None
    if kind == SNAPSHOT_KIND:
        return Document(*read_snapshot(content, source.name))
    return Document(read_eval_run(content, source.name), [])


class _Tally:
    def __init__(self, batches: dict[str, Batch], faults: dict[str, InputError], on_fault: OnFault) -> None:
        self.reading = Reading()
        self._faults = faults
        self._on_fault = on_fault
        self._masked_times: dict[str, int] = {}
        self._pieces: dict[str, list[tuple[int, int, Findings]]] = {}
        for batch in dict.fromkeys(batches.values()):
            for number, part in enumerate(batch.parts):
                for piece, (stamp, found) in enumerate(zip(part.stamps, part.findings, strict=True)):
                    if batches.get(stamp) is batch:
                        self._pieces.setdefault(stamp, []).append((len(self.reading.parts), piece, found))
                self.reading.parts.append((batch, number))

    def add(self, source: Source, document: Document | None) -> None:
        if document:
            self.reading.documents[source] = document
            self.reading.warnings += document.warnings
            kind = SNAPSHOT_KIND if isinstance(document.content, Snapshot) else EVAL_RUN_KIND
        self.reading.files.append(InputFile(source.name, kind, 1) if document else self._export(source))
        self.reading.sources.append(source)

    def _export(self, source: Source) -> InputFile:
        reading, lines, records, bad_lines = self.reading, 0, 0, 0
        for part, piece, found in self._pieces.get(source.stamp, ()):
            reading.segments.append(Segment(part, piece, len(reading.files), lines))
            if found.unreadable:
                reading.faults.append(unreadable(source.name, found.unreadable))
                break
            if self._on_fault != "skip":
                reading.faults += [fault.as_error(source.name, lines) for fault in found.faults]
            if found.masked_times:
                self._masked_times[source.name] = self._masked_times.get(source.name, 0) + found.masked_times
            lines, records, bad_lines = lines + found.lines, records + found.records, bad_lines + found.bad_lines
        if source.stamp in self._faults:
            reading.faults.append(self._faults[source.stamp])
        elif not records + bad_lines and not source.name.endswith(RECORD_FILE_ENDINGS):
            reading.warnings.append(f"{source.name}: is empty, and was read as an export with no records")
        return InputFile(source.name, RECORD_KIND, records, bad_lines or None)

    def finish(self) -> Reading:
        if masked := self._masked_times:
            times = counted(sum(masked.values()), "time")
            self.reading.warnings.append(f"{times} of steps or tool calls did not parse, now null: {_listed(masked)}")
        skipped = {each.file: each.skipped_lines for each in self.reading.files if each.skipped_lines}
        if skipped and self._on_fault == "skip":
            self.reading.warnings.append(f"skipped {counted(sum(skipped.values()), 'bad line')}: {_listed(skipped)}")
        return self.reading


def _listed(counts: dict[str, int]) -> str:
    named = [f"{file} ({count})" for file, count in counts.items()]
    rest = len(named) - _FILES_NAMED
    return ", ".join(named[:_FILES_NAMED]) + (f" and {counted(rest, 'more file')}" if rest > 0 else "")
