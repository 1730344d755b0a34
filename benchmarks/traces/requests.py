"""The made-up requests that spans can tell as fully as records do, so that both must give the same figures."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import msgspec

from benchmarks.generate.mesh import Mesh, Workflow
from benchmarks.generate.spend import Json
from benchmarks.generate.traffic import lines


def requests(mesh: Mesh, record_bytes: int, seed: int) -> Iterator[list[Json]]:
    """The records of each request, the one at which it came in first."""
    for _, together in groupby(lines(_simplified(mesh), record_bytes, seed), lambda line: line.moment):
        records = {record["executionId"]: record for record in (msgspec.json.decode(line.text) for line in together)}
        by_entry: dict[str, list[Json]] = {}
        for record in sorted(records.values(), key=lambda each: each.get("origin", {}).get("hops", 0)):
            entry = record
            while "origin" in entry:
                entry = records[entry["origin"]["executionId"]]
            by_entry.setdefault(entry["executionId"], []).append(record)
        yield from (request for request in by_entry.values() if all(_fits(record, records) for record in request))


def _simplified(mesh: Mesh) -> Mesh:
    """Spans know no pauses, children or tools' fees."""

    def simple(workflow: Workflow) -> Workflow:
        agents = (replace(one, tools=tuple(replace(tool, fee_usd=0) for tool in one.tools)) for one in workflow.agents)
        return replace(workflow, agents=tuple(agents), pause_share=0, child=None)

    applications = (replace(each, workflows=tuple(map(simple, each.workflows))) for each in mesh.applications)
    return replace(mesh, applications=tuple(applications))


def _fits(record: Json, records: dict[str, Json]) -> bool:
    """Spans know no cancelling, and show no edge within a service or to one that wrote none."""
    calls_itself = record.get("origin", {}).get("application") == record["application"]["name"]
    receivers = {call["remote"]["executionId"] for call in record["toolCalls"] if "remote" in call}
    return record["status"] != "cancelled" and not calls_itself and receivers <= records.keys()
