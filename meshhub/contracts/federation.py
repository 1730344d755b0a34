"""Pairs each import with its producer's export, and finds the pairs that are broken. Only declared contracts count."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from meshhub.model.declared import CHECKED_KINDS, Contracts, Dto, Export, Import, Snapshot, Suite, Target
from meshhub.model.federation import (
    Affected,
    ContractCheck,
    DeclaredEdge,
    Grounds,
    Pairing,
    Problem,
    Reach,
    Reason,
    UncheckedSchema,
    UnstableReach,
)
from meshhub.model.observed import Edge
from meshhub.schemas import Comparison, compare
from meshhub.schemas.outcome import message_of

MISSING_TARGET = "federation.missing-target"
INCOMPATIBLE_SCHEMA = "federation.incompatible-schema"

_NO_SCHEMA = "no schema to compare (its snapshot lists none)"
_NO_ARGUMENTS = {"type": "object", "properties": {}, "additionalProperties": False}

_Address = tuple[str, str | None, str | None]  # An export's kind, its skill or expose, and its tool.


class _Payload(NamedTuple):
    """An input or an output to compare. `title` starts its messages.

    `schemas` are the sender's and the receiver's, or `None` if a snapshot lacks one.
    """

    name: str
    title: str
    schemas: tuple[Any, Any] | None


def check_contracts(newest: Mapping[str, Snapshot]) -> ContractCheck:
    """Checks every import of the snapshots in `newest`, which is keyed by application."""
    checker = Checker()
    pairings = [
        checker.pairing(consumer, imported, newest.get(imported.target.application))
        for consumer in newest.values()
        for imported in (consumer.contracts.imports if consumer.contracts else ())
        if imported.target
    ]
    return ContractCheck(pairings, undeclared=[name for name, each in newest.items() if not each.contracts])


class Checker:
    """Checks imports against exports. Each pair of schemas is compared once, however many contracts share it."""

    def __init__(self) -> None:
        self._comparisons: dict[str, Comparison] = {}
        self._exports: dict[str, dict[_Address, Export]] = {}  # by the producer's snapshot

    def pairing(self, consumer: Snapshot, imported: Import, producer: Snapshot | None) -> Pairing:
        """Checks one import, which must have a target. `producer` is `None` if the target has no snapshot."""
        target, ours = imported.target, consumer.contracts
        assert target and ours
        theirs = producer.contracts if producer and imported.kind in CHECKED_KINDS else None
        export = self._export(producer, imported, target) if producer else None
        name = target.name or (export and export.skill) or ""
        offer = f"{target.application} › {name if imported.tool is None else imported.tool}"
        contract = f"{consumer.name} › {imported.contract}"
        reach = [Affected(consumer.name, use.workflow, use.tool) for use in imported.used_by]
        problems, grounds, unchecked = [], [], []
        if theirs and export is None:
            offer = f"{target.application} › {name}" + ("" if imported.tool is None else f" {imported.tool}")
            message = f"{offer}: no such export"
            reasons = [Reason("", "export", "no such export")]
            problems = [Problem(MISSING_TARGET, offer, contract, message, consumer.file, reach, False, reasons)]
            grounds = [Grounds()]
        for payload in _payloads(imported, target, ours, export, theirs) if theirs and export else ():
            found = self._compare(payload.schemas)
            if found.reasons:
                about = (offer, contract, f"{payload.title}: {found.message}", consumer.file, reach)
                problems.append(Problem(INCOMPATIBLE_SCHEMA, *about, False, list(found.reasons), found.example))
                first_message = f"{payload.title}: {found.first_message}" if found.first_message else None
                grounds.append(Grounds(payload.name, payload.schemas, first_message))
            if found.doubts:
                message = f"{payload.title}: {message_of(found.doubts)}"
                unchecked.append(UncheckedSchema(offer, contract, message, consumer.file, reach, list(found.doubts)))
        edge = DeclaredEdge(
            from_=consumer.name,
            to=target.application,
            kind=imported.kind,
            contract=imported.contract,
            target=name,
            used_by=imported.used_by,
            is_dangling=producer is None,
            problems=sorted({each.code for each in problems}),
            has_unchecked_schema=bool(unchecked) or None,
        )
        is_checked = theirs is not None and bool(problems or not unchecked)
        return Pairing(edge, imported, problems, is_checked, export, unchecked, grounds)

    def _export(self, producer: Snapshot, imported: Import, target: Target) -> Export | None:
        key = f"{producer.name} {producer.version} {producer.file}"
        if key not in self._exports:
            self._exports[key] = by_address(producer.contracts.exports if producer.contracts else ())
        exports = self._exports[key]
        if imported.kind == "a2a" and not target.name:  # An import that names no skill means the agent's only one.
            skills = [each for each in exports.values() if each.kind == "a2a"]
            if len(skills) == 1:
                return skills[0]
        return exports.get((imported.kind, target.name, imported.tool))

    def _compare(self, schemas: tuple[Any, Any] | None) -> Comparison:
        if schemas is None:
            return Comparison([Reason("", "schema", _NO_SCHEMA)], message=_NO_SCHEMA)
        if (key := repr(schemas)) not in self._comparisons:
            self._comparisons[key] = compare(*schemas)
        return self._comparisons[key]


def by_address(exports: Sequence[Export]) -> dict[_Address, Export]:
    """The exports by kind, skill or expose, and tool. If several have one address, the first is kept."""
    return {(each.kind, each.skill if each.kind == "a2a" else each.expose, each.tool): each for each in exports[::-1]}


def _payloads(
    imported: Import, target: Target, ours: Contracts, export: Export, theirs: Contracts
) -> Iterator[_Payload]:
    """Yields the input and the outputs whose schema hashes differ between the two sides."""
    sent, expected = imported.input, imported.output
    if export.input and not (sent and sent.schema_hash == export.input.schema_hash):
        yield _Payload("input", f"input {export.input.dto}", _schemas(sent, ours, export.input, theirs))
    for output in export.outputs:
        is_expected = target.finishes is None or output.finish in target.finishes
        if is_expected and expected and output.schema_hash != expected.schema_hash:
            title = f"output of {output.finish} ({output.dto}) for {expected.dto}"
            yield _Payload(f"output {output.finish}", title, _schemas(output, theirs, expected, ours))


def _schemas(sent: Dto | None, sender: Contracts, accepted: Dto, receiver: Contracts) -> tuple[Any, Any] | None:
    schemas = (sender.schemas.get(sent.dto) if sent else _NO_ARGUMENTS, receiver.schemas.get(accepted.dto))
    return None if None in schemas else schemas


def unstable_reach(
    suites: Mapping[str, Sequence[Suite]], declared_edges: Iterable[DeclaredEdge], observed_edges: Iterable[Edge]
) -> list[UnstableReach]:
    """Each application with a suite that lost pass^k, by name, with its declared and then its observed consumers."""
    consumers: dict[str, list[Reach]] = {}
    for declared in declared_edges:
        workflows = sorted({use.workflow for use in declared.used_by})
        tools = sorted({use.tool for use in declared.used_by})
        consumers.setdefault(declared.to, []).append(Reach(declared.from_, workflows, tools, "declared"))
    for seen in observed_edges:
        if seen.from_ != seen.to:
            reach = Reach(seen.from_, list(seen.workflows), list(seen.tools), "observed")
            consumers.setdefault(seen.to, []).append(reach)
    lost = {name: [each.suite for each in own if not each.always_passes] for name, own in suites.items()}
    return [UnstableReach(name, lost[name], consumers.get(name, [])) for name in sorted(lost) if lost[name]]
