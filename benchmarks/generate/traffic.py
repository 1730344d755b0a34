"""The requests of a mesh's days, as many as fill the size asked for. Only executions that are still paused are held."""

import heapq
from bisect import bisect_right
from collections import deque
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import msgspec

from benchmarks.generate.clock import DAY_MS, HOUR_MS, moment_at
from benchmarks.generate.draws import Draws
from benchmarks.generate.execution import Request, brief
from benchmarks.generate.mesh import Application, Mesh, Workflow
from benchmarks.generate.simulator import Simulator
from benchmarks.generate.spend import Json

_BATCH_STARTS_MS, _BATCH_MS = 2 * HOUR_MS, HOUR_MS // 2


class Line(NamedTuple):
    moment: int  # when it could first be exported
    application: str
    text: bytes
    is_nightly: bool


def lines(mesh: Mesh, size: int, seed: int) -> Iterator[Line]:
    """The lines of all record files, in the order of their moments."""
    draws = Draws(seed)
    simulator = Simulator(mesh, draws)
    entries = list(mesh.workflows.values())
    traffic_through = list(accumulate(workflow.traffic for _, workflow in entries))
    exporters = {application.name for application in mesh.applications if application.saves_files}
    batches = [entry for entry in entries if entry[1].nightly_share]
    nights = deque((day * DAY_MS + _BATCH_STARTS_MS, *entry) for day in range(mesh.days) for entry in batches)
    size_by_day = size * (1 - sum(workflow.nightly_share for _, workflow in batches))
    waiting: list[Line] = []
    written = records = records_in_trees = 0

    def serve(owner: Application, workflow: Workflow, moment: int) -> int:
        """Puts the lines of one request among those that wait, and gives their bytes."""
        nonlocal records, records_in_trees
        tenant = mesh.tenants[draws.favour_first(len(mesh.tenants))]
        request = Request(tenant, records_in_trees <= mesh.tree_share * records, mesh.regions.get(tenant))
        resumed = simulator.serve(request, owner, workflow, moment)
        dated = [(moment, record) for record in request.records] + ([resumed] if resumed else [])
        made = [_line(mesh, due, record) for due, record in dated if record["application"]["name"] in exporters]
        for line in made:
            heapq.heappush(waiting, line)
        records += len(made)
        records_in_trees += len(made) * request.has_called_out
        return sum(len(line.text) for line in made)

    while written < size_by_day:
        moment = moment_at(written / size_by_day, mesh.days)
        while nights and nights[0][0] <= moment:
            start, owner, workflow = nights.popleft()
            batch_bytes, wanted = 0, workflow.nightly_share * size / mesh.days
            while batch_bytes < wanted:
                batch_bytes += serve(owner, workflow, start + int(_BATCH_MS * batch_bytes / wanted))
        owner, workflow = entries[bisect_right(traffic_through, draws.fraction() * traffic_through[-1])]
        if owner.incident_at(moment).is_silent:
            continue
        serve(owner, workflow, moment)
        while waiting and waiting[0].moment <= moment:
            line = heapq.heappop(waiting)
            written += 0 if line.is_nightly else len(line.text)
            yield line


def _line(mesh: Mesh, moment: int, record: Json) -> Line:
    application = record["application"]["name"]
    _, workflow = mesh.workflows[application, record["workflow"]["name"]]
    text = msgspec.json.encode(brief(record) if mesh.is_brief else record) + b"\n"
    return Line(moment, application, text, workflow.nightly_share > 0)
