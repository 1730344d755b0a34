"""Identifies each file that was found, reads those that are one document, and marks duplicates of a version."""

from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from meshhub.common.errors import InputError
from meshhub.formats.agboss.eval_runs import mistyped_fields, read_eval_run
from meshhub.formats.agboss.snapshots import read_snapshot
from meshhub.formats.interfaces.documents import read_interface
from meshhub.ingest.blocks import Layout
from meshhub.ingest.kinds import BASELINE_KIND, SNAPSHOT_KIND, identify
from meshhub.ingest.sources import Found, PassedOver, Source, outcome_of
from meshhub.model.declared import EvalRun, Snapshot
from meshhub.model.interfaces import KIND_WORDS, Interface


class Document(NamedTuple):
    """A snapshot, an eval run or an interface, with what reading it had to warn about."""

    content: Snapshot | EvalRun | Interface
    warnings: list[str]
    mistyped_fields: int = 0


class Identified(NamedTuple):
    """A file whose kind is known.

    A file of records or spans has no `document`, and has a `layout` if it still has to be parsed. `is_copy` says that
    another file holds the same snapshot or interface.
    """

    source: Source
    document: Document | None
    is_copy: bool = False
    layout: Layout | None = None


Outcome = Identified | PassedOver | InputError


def identify_all(
    found: Sequence[Found], stamps_of_lines: Container[str], known: Mapping[Source, Document], *, stop_at_fault: bool
) -> list[Outcome]:
    """Returns an outcome for each file, in order. The files in `stamps_of_lines` and `known` are not opened again."""
    outcomes: list[Outcome] = []
    for each in found:
        outcomes.append(_identified(each, stamps_of_lines, known) if isinstance(each, Source) else each)
        if stop_at_fault and isinstance(outcomes[-1], InputError):
            break
    _mark_copies(outcomes)
    first_fault = next((place for place, each in enumerate(outcomes) if isinstance(each, InputError)), len(outcomes))
    return outcomes[: first_fault + 1] if stop_at_fault else outcomes


def read_document(source: Source) -> Document | None:
    """Reads the snapshot, eval run or interface in a file that the user named. Returns None for records or spans."""
    outcome = _identified(source._replace(is_named=True, is_optional=False), (), {})
    if isinstance(outcome, InputError):
        raise outcome
    return outcome.document if isinstance(outcome, Identified) else None


def _identified(source: Source, stamps_of_lines: Container[str], known: Mapping[Source, Document]) -> Outcome:
    if source.stamp in stamps_of_lines or (source.is_settled and source in known):
        return Identified(source, known.get(source))
    try:
        kind, content, is_one_value = identify(source)
        if kind == BASELINE_KIND:
            return PassedOver(source.name, source.path)
        if content is None:
            return Identified(source, None, layout=Layout(kind, is_one_value))
        if kind == SNAPSHOT_KIND:
            return Identified(source, Document(*read_snapshot(content, source.name)))
        if kind in KIND_WORDS:
            return Identified(source, Document(*read_interface(content, source.name)))
        return Identified(source, Document(read_eval_run(content, source.name), [], mistyped_fields(content)))
    except InputError as fault:
        return outcome_of(fault, source)


def _mark_copies(outcomes: list[Outcome]) -> None:
    """Marks identical documents as copies, and different ones of the same version as faults.

    If only one of two different files is optional, that one is at fault, whatever their order.
    """
    versioned = [
        (place, each, each.document.content)
        for place, each in enumerate(outcomes)
        if isinstance(each, Identified) and each.document and not isinstance(each.document.content, EvalRun)
    ]
    described: dict[tuple[str, str, str | None], Snapshot | Interface] = {}
    for place, each, content in sorted(versioned, key=lambda entry: entry[1].source.is_optional):
        kind = content.kind if isinstance(content, Interface) else SNAPSHOT_KIND
        first = described.setdefault((kind, content.name, content.version), content)
        if replace(content, file=first.file) != first:
            outcomes[place] = outcome_of(_described_twice(first, content), each.source)
        elif first is not content:
            outcomes[place] = each._replace(is_copy=True)


def _described_twice(first: Snapshot | Interface, second: Snapshot | Interface) -> InputError:
    title = " ".join(filter(None, (first.name, first.version)))
    message = f"{title} is described twice: by {first.file} and by {second.file}"
    if isinstance(first, Interface):  # Many servers never state a version of their own.
        message += "; a file called NAME@VERSION.json has that version"
    return InputError("hub.duplicate-application", message)
