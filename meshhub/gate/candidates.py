"""The snapshots and interfaces that are about to be deployed. None is its own baseline, even among the inputs."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from meshhub.common.errors import InputError, UsageError
from meshhub.ingest.discovery import find_sources
from meshhub.ingest.documents import read_document
from meshhub.ingest.sources import PassedOver, Source
from meshhub.model.declared import EvalRun, Snapshot
from meshhub.model.interfaces import Interface

_WANTED = "a snapshot, a tool list or an agent card"


class Candidate(NamedTuple):
    source: Source
    content: Snapshot | Interface
    warnings: list[str]


def read_candidates(paths: Sequence[str]) -> list[Candidate]:
    """An application may have one of each kind."""
    candidates: dict[tuple[str, str | None], Candidate] = {}
    for candidate in map(_read, paths):
        content = candidate.content
        first = candidates.setdefault(
            (content.name, content.kind if isinstance(content, Interface) else None), candidate
        )
        if first is not candidate:
            both = f"{first.source.name} and {candidate.source.name}"
            raise UsageError("usage.option-value", f"--candidate is given twice for {content.name}: {both}")
    return list(candidates.values())


def _read(path: str) -> Candidate:
    found = find_sources([path], (), str(Path.cwd()))
    if found and isinstance(found[0], InputError):
        raise found[0]
    if not (found and isinstance(source := found[0], Source) and source.is_named) or Path(path).is_dir():
        kind = "an archive" if Path(path).is_file() else "a folder"
        raise UsageError("usage.option-value", f"--candidate {path} is {kind}: name one file")
    if source.export_form:
        raise InputError("hub.input-schema", f"{source.name}: is a database, and --candidate needs {_WANTED}")
    document = read_document(source)
    if not document or isinstance(document.content, EvalRun):
        kind = "an eval run" if document else "an export" if source.size else "empty"
        raise InputError("hub.input-schema", f"{source.name}: is {kind}, and --candidate needs {_WANTED}")
    return Candidate(source, document.content, document.warnings)


def require_more_than(candidates: Sequence[Candidate], paths: Sequence[str], exclude: Sequence[str]) -> None:
    """Refuses paths that lead to candidates and to no other input."""
    stamps = {candidate.source.stamp for candidate in candidates}
    found = find_sources(paths, exclude, str(Path.cwd())) if stamps else []
    inputs = [each for each in found if not isinstance(each, PassedOver)]
    if inputs and all(isinstance(each, Source) and each.stamp in stamps for each in inputs):
        raise UsageError("usage.missing-argument", "the paths hold only the candidate: name the rest of the mesh too")
