"""Writes a mesh's requests as a Collector's file exporter would: a folder a service, and a batch of spans a line."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from benchmarks.generate.mesh import Mesh
from benchmarks.generate.spend import Json
from benchmarks.traces.dialects import DIALECTS
from benchmarks.traces.requests import requests
from benchmarks.traces.telling import Telling, boxed

_BATCH_SPANS = 100
_SAMPLE_BYTES = 2_000_000
_PROMPT_REPEATS = 6  # so that prompts are most of the bytes, as they are in real files

_Batch = list[tuple[str, Json]]


class _Resource(NamedTuple):
    service: str
    version: str
    region: str | None


def write_traces(
    out: Path, mesh: Mesh, size: int, seed: int, records_out: Path | None = None, prompt_repeats: int = _PROMPT_REPEATS
) -> int:
    """Writes about `size` bytes, and the same requests as records under `records_out`. Gives the number of spans."""
    for folder, name in ((out, "spans.jsonl"), (records_out, "records.jsonl")):
        for stale in list(folder.glob(f"*/{name}")) if folder else ():
            stale.unlink()
    return add_traces(out, mesh, size, seed, records_out, prompt_repeats)


def add_traces(out: Path, mesh: Mesh, size: int, seed: int, records_out: Path | None, prompt_repeats: int) -> int:
    """The same, beside the folders of other services that are already there."""
    sample = min(size, _SAMPLE_BYTES)
    sampled = sum(len(line) for _, line, _ in _lines(mesh, requests(mesh, sample, seed), prompt_repeats))
    told = requests(mesh, size * sample // sampled, seed)
    count = 0
    for service, line, spans in _lines(mesh, _copied(told, records_out) if records_out else told, prompt_repeats):
        _append(out / service / "spans.jsonl", line)
        count += spans
    return count


def _copied(told: Iterator[list[Json]], folder: Path) -> Iterator[list[Json]]:
    for request in told:
        for record in request:
            _append(folder / record["application"]["name"] / "records.jsonl", msgspec.json.encode(record) + b"\n")
        yield request


def _lines(mesh: Mesh, told: Iterator[list[Json]], prompt_repeats: int) -> Iterator[tuple[str, bytes, int]]:
    """Each line with its service and its number of spans."""
    dialects = {each.name: DIALECTS[number % len(DIALECTS)] for number, each in enumerate(mesh.applications)}
    batches: defaultdict[_Resource, _Batch] = defaultdict(list)
    for request in told:
        trace_id = request[0]["executionId"].replace("-", "")
        called = {record["origin"]["step"]["idempotencyKey"] for record in request[1:]}
        for record in request:
            name = record["application"]["name"]
            resource = _Resource(name, record["application"]["version"], record["scope"].get("region"))
            batch = batches[resource]
            batch += reversed(Telling(record, trace_id, called, dialects[name], prompt_repeats).spans)
            if len(batch) >= _BATCH_SPANS:
                yield name, _line(resource, batch[:_BATCH_SPANS]), _BATCH_SPANS
                del batch[:_BATCH_SPANS]
    yield from ((each.service, _line(each, rest), len(rest)) for each, rest in batches.items() if rest)


def _line(sender: _Resource, batch: _Batch) -> bytes:
    by_scope = defaultdict(list)
    for scope, span in batch:
        by_scope[scope].append(span)
    resource = {"service.name": sender.service, "service.version": sender.version}
    resource["deployment.environment.name"] = "production"
    if sender.region:
        resource["cloud.region"] = sender.region
    scopes = [{"scope": {"name": scope}, "spans": spans} for scope, spans in by_scope.items()]
    resources = [{"resource": {"attributes": boxed(resource)}, "scopeSpans": scopes}]
    return msgspec.json.encode({"resourceSpans": resources}) + b"\n"


def _append(path: Path, line: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.write(line)
