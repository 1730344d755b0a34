"""Joins the snapshots and eval runs that exports keep to those in files, so that each counts once."""

from collections.abc import Iterator, Sequence

import msgspec
from msgspec.structs import replace

from meshhub.common.times import format_time
from meshhub.formats.database.documents import Content
from meshhub.ingest.reading import Reading
from meshhub.ingest.sources import Source
from meshhub.model.declared import EvalRun, Snapshot


def merge_documents(reading: Reading, order: Sequence[Source]) -> None:
    reading.snapshots = _snapshots(reading, order)
    reading.eval_runs = _eval_runs(reading, order)


def _contents(reading: Reading, order: Sequence[Source]) -> Iterator[tuple[Source, Content]]:
    for source in order:
        if source in reading.documents:
            yield source, reading.documents[source].content
        elif source in reading.exports:
            yield from ((source, each) for each in reading.exports[source].documents)


def _snapshots(reading: Reading, order: Sequence[Source]) -> list[Snapshot]:
    """Of two different ones of a version, a kept one gives way: its file is gone, so a fault could never be mended."""
    chosen: dict[tuple[str, str], tuple[Source, Snapshot]] = {}
    for source, snapshot in _contents(reading, order):
        if not isinstance(snapshot, Snapshot):
            continue
        first = chosen.setdefault(key := (snapshot.name, snapshot.version), (source, snapshot))
        if replace(snapshot, file=first[1].file) == first[1]:
            continue
        loser, chosen[key] = sorted([first, (source, snapshot)], key=lambda each: _standing(reading, *each))
        if loser[1].contracts or not reading.exports[loser[0]].is_of_first_release:
            problem = f"its snapshot of {' '.join(key)} gives way to a different one in {chosen[key][0].name}"
            reading.warnings.append(f"{loser[0].name}: {problem}")
    return [snapshot for _, snapshot in chosen.values()]


def _standing(reading: Reading, source: Source, snapshot: Snapshot) -> tuple[bool, bool]:
    return source not in reading.exports, snapshot.contracts is not None


def _eval_runs(reading: Reading, order: Sequence[Source]) -> list[EvalRun]:
    """A run that an export holds counts from the first source that has it, and files in a row count as one source."""
    owners: dict[bytes, Source | None] = {}
    runs = []
    for source, run in _contents(reading, order):
        if isinstance(run, EvalRun):
            holder = source if source in reading.exports else None
            if owners.setdefault(_identity(run), holder) == holder:
                runs.append((run, holder))
    return _named_apart(runs)


def _identity(run: EvalRun) -> bytes:
    return msgspec.json.encode(replace(run, file=""))


def _named_apart(runs: list[tuple[EvalRun, Source | None]]) -> list[EvalRun]:
    """Runs are told apart by their files, and CI writes each night's to the same one. The older get their end added."""
    taken = {run.file for run, holder in runs if holder is None}
    named = []
    for run, holder in reversed(runs):
        file = run.file
        while holder and file in taken:
            file += f"@{format_time(run.ended_at)}"
        taken.add(file)
        named.append(replace(run, file=file))
    return named[::-1]
