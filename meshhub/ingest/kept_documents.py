"""Merges the snapshots, eval runs and interfaces in exports and histories with those in files. Each counts once."""

import hashlib
import json
from collections.abc import Iterator, Sequence

import msgspec
from msgspec.structs import replace

from meshhub.common.times import format_time
from meshhub.formats.database.documents import Content
from meshhub.ingest.reading import Reading
from meshhub.ingest.sources import Source
from meshhub.model.declared import EvalRun, Snapshot
from meshhub.model.interfaces import KIND_WORDS, Interface

_Contents = Sequence[tuple[Source, Content]]


def merge_documents(reading: Reading, order: Sequence[Source]) -> None:
    contents = list(_contents(reading, order))
    versions = _one_of_each_version(reading, contents)
    reading.snapshots = [each for each in versions if isinstance(each, Snapshot)]
    reading.interfaces = [each for each in versions if isinstance(each, Interface)]
    reading.eval_runs = _eval_runs(contents)


def key_of(document: Content) -> str:
    """Says what a document describes, such as version 1.4.0 of billing. Only one document can count for each key."""
    if isinstance(document, EvalRun):
        return digest_of(document)
    kind = document.kind if isinstance(document, Interface) else "snapshot"
    return msgspec.json.encode([kind, document.name, document.version]).decode()


def digest_of(document: Content) -> str:
    """A digest of a document's content, which ignores the name of its file."""
    text = json.dumps(msgspec.to_builtins(replace(document, file="")), sort_keys=True)
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


def title_of(document: Snapshot | Interface) -> str:
    """Names a document in a message, as in `snapshot of billing 1.4.0`."""
    if isinstance(document, Interface):
        return f"{KIND_WORDS[document.kind]} of {document.title}"
    return f"snapshot of {document.name} {document.version}"


def _contents(reading: Reading, order: Sequence[Source]) -> Iterator[tuple[Source, Content]]:
    for source in order:
        if source in reading.documents:
            yield source, reading.documents[source].content
        elif source in reading.exports:
            yield from ((source, each) for each in reading.exports[source].documents)
        elif source in reading.histories:
            yield from ((source, each) for each in reading.histories[source].documents())


def _one_of_each_version(reading: Reading, contents: _Contents) -> list[Snapshot | Interface]:
    """Picks one snapshot or interface for each key.

    If two differ, the one in a file wins over the one in an export or a history. That is a warning and not a fault,
    since the user could not correct the stored one.
    """
    chosen: dict[str, tuple[Source, Snapshot | Interface]] = {}
    for source, document in contents:
        if isinstance(document, EvalRun):
            continue
        first = chosen.setdefault(key := key_of(document), (source, document))
        if replace(document, file=first[1].file) == first[1]:
            continue
        (place, loser), chosen[key] = sorted([first, (source, document)], key=lambda each: _standing(*each))
        if _is_whole(loser) or not (place in reading.exports and reading.exports[place].is_of_first_release):
            problem = f"its {title_of(loser)} gives way to a different one in {chosen[key][0].name}"
            reading.warnings.append(f"{place.name}: {problem}")
    return [document for _, document in chosen.values()]


def _is_whole(document: Snapshot | Interface) -> bool:
    """False for a snapshot from an export of the first release, which did not keep its contracts."""
    return isinstance(document, Interface) or document.contracts is not None


def _standing(source: Source, document: Snapshot | Interface) -> tuple[bool, bool]:
    """The rank of a document in a conflict: a file beats a stored copy, and a whole document beats a partial one."""
    return source.export_form is None, _is_whole(document)


def _eval_runs(contents: _Contents) -> list[EvalRun]:
    """Takes each eval run only from the first export or history that has it.

    All plain files count as one such place.
    """
    owners: dict[bytes, Source | None] = {}
    runs = []
    for source, run in contents:
        if isinstance(run, EvalRun):
            holder = source if source.export_form else None
            if owners.setdefault(_identity(run), holder) == holder:
                runs.append((run, holder))
    return _named_apart(runs)


def _identity(run: EvalRun) -> bytes:
    return msgspec.json.encode(replace(run, file=""))


def _named_apart(runs: list[tuple[EvalRun, Source | None]]) -> list[EvalRun]:
    """Makes the runs' file names unique, by adding the time when it ended to the name of an older stored run.

    Runs are told apart by their files, but CI writes each night's run to the same file.
    """
    taken = {run.file for run, holder in runs if holder is None}
    named = []
    for run, holder in reversed(runs):
        file = run.file
        while holder and file in taken:
            file += f"@{format_time(run.ended_at)}"
        taken.add(file)
        named.append(replace(run, file=file))
    return named[::-1]
