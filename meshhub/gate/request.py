"""Reads the gate's options and candidates. This happens before the inputs are loaded, so a mistake fails quickly."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from meshhub.common.config import Config
from meshhub.common.errors import InputError, UsageError
from meshhub.common.text import did_you_mean
from meshhub.gate.deployment import stated_versions
from meshhub.gate.measures import MEASURES
from meshhub.gate.policy import Policy, policy_of
from meshhub.ingest.discovery import find_sources
from meshhub.ingest.documents import read_document
from meshhub.ingest.sources import PassedOver, Source
from meshhub.model.declared import EvalRun, Snapshot
from meshhub.model.interfaces import Interface

_WANTED = "a snapshot, a tool list or an agent card"


class Candidate(NamedTuple):
    """A snapshot or an interface that is about to be deployed. It never counts as deployed, even if it is an input."""

    source: Source
    content: Snapshot | Interface
    warnings: list[str]


class Request(NamedTuple):
    policy: Policy
    candidates: list[Candidate]
    warnings: list[str]
    deployed: dict[str, list[str]]  # The versions that `--deployed` names, by application.
    canaries: dict[str, list[str]]  # The versions that `--canary` names, by application.


def read_request(
    config: Config,
    flags: Mapping[str, str | None],
    candidate_paths: Sequence[str],
    deployed: Sequence[str],
    canaries: Sequence[str] = (),
) -> Request:
    policy = policy_of(config)
    is_idle = config.file and policy.is_empty and config.is_only_for_the_gate
    warnings = [f"{policy.file}: sets no limit and accepts nothing"] if is_idle else []
    policy = policy.with_flags(flags)
    candidates = read_candidates(candidate_paths)
    warnings += [warning for each in candidates for warning in each.warnings]
    return Request(
        policy, candidates, warnings, stated_versions("--deployed", deployed), stated_versions("--canary", canaries)
    )


def flags_of(keywords: Mapping[str, object]) -> dict[str, str | None]:
    """Translates the library's keyword arguments, such as `max_p95`, to the command line's flags."""
    known = {name.replace("-", "_"): name for name in MEASURES}
    for keyword in keywords:
        if keyword not in known:
            raise UsageError("usage.unknown-option", f"there is no limit {keyword}{did_you_mean(keyword, known)}")
    return {known[keyword]: None if value is None else str(value) for keyword, value in keywords.items()}


def read_candidates(paths: Sequence[str]) -> list[Candidate]:
    """Reads the `--candidate` files. An application may have one snapshot, one tool list and one agent card."""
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
    """Raises a usage error if `paths` hold nothing but the candidates, which leaves nothing to check against."""
    stamps = {candidate.source.stamp for candidate in candidates}
    found = find_sources(paths, exclude, str(Path.cwd())) if stamps else []
    inputs = [each for each in found if not isinstance(each, PassedOver)]
    if inputs and all(isinstance(each, Source) and each.stamp in stamps for each in inputs):
        raise UsageError("usage.missing-argument", "the paths hold only the candidate: name the rest of the mesh too")
