"""Pairs each import with its producer's export and finds what breaks. What is not declared is never guessed at."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from meshhub.analysis.schemas import TooManyComparisons, reasons_refused
from meshhub.common.errors import InputError
from meshhub.model.declared import CHECKED_KINDS, Contracts, Dto, Export, Import, Snapshot, Suite, Target
from meshhub.model.federation import Affected, ContractCheck, DeclaredEdge, Pairing, Problem, Reach, UnstableReach
from meshhub.model.observed import Edge

MISSING_TARGET = "federation.missing-target"
INCOMPATIBLE_SCHEMA = "federation.incompatible-schema"

_NO_ARGUMENTS = {"type": "object", "properties": {}, "additionalProperties": False}

_Address = tuple[str, str | None, str | None]  # the kind, the skill or expose, and the tool


def check_contracts(newest: Mapping[str, Snapshot]) -> ContractCheck:
    """Checks every import of the snapshots, which are keyed by application, in their order."""
    exports = {name: _by_address(each.contracts.exports) for name, each in newest.items() if each.contracts}
    pairings = []
    for consumer in newest.values():
        for imported in consumer.contracts.imports if consumer.contracts else ():
            if target := imported.target:
                export = exports.get(target.application, {}).get((imported.kind, target.name, imported.tool))
                pairings.append(_pairing(consumer, imported, target, newest.get(target.application), export))
    return ContractCheck(pairings, undeclared=[name for name in newest if name not in exports])


def _by_address(exports: Sequence[Export]) -> dict[_Address, Export]:
    """Of several exports at one address, the first answers."""
    return {(each.kind, each.skill if each.kind == "a2a" else each.expose, each.tool): each for each in exports[::-1]}


def _pairing(
    consumer: Snapshot, imported: Import, target: Target, producer: Snapshot | None, export: Export | None
) -> Pairing:
    def problem(code: str, offer: str, message: str) -> Problem:
        blast_radius = [Affected(consumer.name, use.workflow, use.tool) for use in imported.used_by]
        contract = f"{consumer.name} › {imported.contract}"
        return Problem(code, offer, contract, message, consumer.file, blast_radius, is_warning=False)

    theirs = producer.contracts if producer and imported.kind in CHECKED_KINDS else None
    problems = []
    if theirs and export is None:
        offer = f"{target.application} › {target.name}" + ("" if imported.tool is None else f" {imported.tool}")
        problems = [problem(MISSING_TARGET, offer, f"{offer}: no such export")]
    elif theirs and export and consumer.contracts:
        offer = f"{target.application} › {target.name if imported.tool is None else imported.tool}"
        try:
            messages = list(_mismatches(imported, target, consumer.contracts, export, theirs))
        except TooManyComparisons as error:
            raise InputError("hub.input-limit", f"{consumer.file}: {imported.contract} and {offer}: {error}") from None
        problems = [problem(INCOMPATIBLE_SCHEMA, offer, message) for message in messages]
    edge = DeclaredEdge(
        from_=consumer.name,
        to=target.application,
        kind=imported.kind,
        contract=imported.contract,
        target=target.name,
        used_by=imported.used_by,
        is_dangling=producer is None,
        problems=sorted({each.code for each in problems}),
    )
    return Pairing(edge, imported, problems, is_checked=theirs is not None, export=export)


def _mismatches(imported: Import, target: Target, ours: Contracts, export: Export, theirs: Contracts) -> Iterator[str]:
    if export.input and (reasons := _reasons(imported.input, ours, export.input, theirs)):
        yield f"input {export.input.dto}: {reasons}"
    for output in export.outputs:
        is_expected = target.finishes is None or output.finish in target.finishes
        if is_expected and imported.output and (reasons := _reasons(output, theirs, imported.output, ours)):
            yield f"output of {output.finish} ({output.dto}) for {imported.output.dto}: {reasons}"


def _reasons(sent: Dto | None, sender: Contracts, accepted: Dto, receiver: Contracts) -> str:
    if sent and sent.schema_hash == accepted.schema_hash:
        return ""
    schemas = (sender.schemas.get(sent.dto) if sent else _NO_ARGUMENTS, receiver.schemas.get(accepted.dto))
    if None in schemas:
        return "no schema to compare (its snapshot lists none)"
    return "; ".join(reasons_refused(*schemas))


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
