"""The requests of a mesh's days, as many as fill the size asked for. Only executions that are still paused are held."""

import heapq
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import msgspec

from benchmarks.generate.clock import moment_at
from benchmarks.generate.draws import Draws
from benchmarks.generate.execution import Request
from benchmarks.generate.mesh import Mesh
from benchmarks.generate.simulator import Simulator
from benchmarks.generate.spend import Json


class Line(NamedTuple):
    moment: int  # when it could first be exported
    application: str
    text: bytes


def lines(mesh: Mesh, size: int, seed: int) -> Iterator[Line]:
    """The lines of all record files, in the order of their moments."""
    draws = Draws(seed)
    simulator = Simulator(mesh, draws)
    entries = list(mesh.workflows.values())
    traffic_through = list(accumulate(workflow.traffic for _, workflow in entries))
    exporters = {application.name for application in mesh.applications if application.saves_files}
    waiting: list[Line] = []
    written = records = records_in_trees = 0
    while written < size:
        moment = moment_at(written / size, mesh.days)
        owner, workflow = entries[bisect_right(traffic_through, draws.fraction() * traffic_through[-1])]
        if owner.incident_at(moment).is_silent:
            continue
        tenant = mesh.tenants[draws.favour_first(len(mesh.tenants))]
        request = Request(tenant, may_call_out=records_in_trees <= mesh.tree_share * records)
        resumed = simulator.serve(request, owner, workflow, moment)
        for due, record in [(moment, record) for record in request.records] + ([resumed] if resumed else []):
            if record["application"]["name"] in exporters:
                heapq.heappush(waiting, _line(due, record))
                records += 1
                records_in_trees += request.has_called_out
        while waiting and waiting[0].moment <= moment:
            line = heapq.heappop(waiting)
            written += len(line.text)
            yield line


def _line(moment: int, record: Json) -> Line:
    return Line(moment, record["application"]["name"], msgspec.json.encode(record) + b"\n")
