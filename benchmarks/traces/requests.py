"""The made-up requests that spans can tell as fully as records do, so that both must give the same figures."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import msgspec

from benchmarks.generate.mesh import Mesh
from benchmarks.generate.spend import Json
from benchmarks.generate.traffic import lines


def requests(mesh: Mesh, record_bytes: int, seed: int) -> Iterator[list[Json]]:
    """The records of each request, the one at which it came in first."""
    for _, together in groupby(lines(_without_pauses_or_children(mesh), record_bytes, seed), lambda line: line.moment):
        records = {record["executionId"]: record for record in (msgspec.json.decode(line.text) for line in together)}
        by_entry: dict[str, list[Json]] = {}
        for record in sorted(records.values(), key=lambda each: each.get("origin", {}).get("hops", 0)):
            entry = record
            while "origin" in entry:
                entry = records[entry["origin"]["executionId"]]
            by_entry.setdefault(entry["executionId"], []).append(record)
        yield from (request for request in by_entry.values() if all(_fits(record, records) for record in request))


def _without_pauses_or_children(mesh: Mesh) -> Mesh:
    applications = tuple(
        replace(each, workflows=tuple(replace(workflow, pause_share=0, child=None) for workflow in each.workflows))
        for each in mesh.applications
    )
    return replace(mesh, applications=applications)


def _fits(record: Json, records: dict[str, Json]) -> bool:
    """Spans know no cancelling and no tool's fee, and show no edge within a service or to one that wrote none."""
    has_fee = any(line["costSource"] == "tool" and line["model"][:4] != "a2a:" for line in record["spend"]["trace"])
    calls_itself = record.get("origin", {}).get("application") == record["application"]["name"]
    receivers = {call["remote"]["executionId"] for call in record["toolCalls"] if "remote" in call}
    return record["status"] != "cancelled" and not has_fee and not calls_itself and receivers <= records.keys()
