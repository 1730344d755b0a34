"""Made-up hubs of awkward shapes, as large as a plain one: `python -m benchmarks.generate.shapes SHAPE PLAIN OUT`."""

import itertools
import json
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

Record = dict[str, Any]

LEVELS = 20


def _half_pairs(records: Iterable[Record]) -> Iterator[Record]:
    """As when a writer cuts a text in the middle of an emoji."""
    for number, record in enumerate(records):
        yield record if number % 100 else record | {"input": {"text": "cut short \ud83d"}}


def _deep_children(records: Iterator[Record]) -> Iterator[Record]:
    for record in records:
        children: list[Record] = []
        for each in itertools.islice(records, LEVELS):
            children = [each | {"children": each["children"] + children}]
        yield record | {"children": record["children"] + children}


def _least(application: str, execution_id: str, **fields: Any) -> Record:
    return {
        "kind": "agboss.execution-record",
        "schema": 1,
        **dict.fromkeys(("executionId", "rootExecutionId"), execution_id),
        "tenantId": "tenant",
        "application": {"name": application},
        "workflow": {"name": "flow"},
        "status": "finished",
        **dict.fromkeys(("startedAt", "endedAt"), "2026-10-16T09:00:00Z"),
        "spend": {"totalUsd": 0},
        **{key: [] for key in ("steps", "toolCalls", "children")},
    } | fields


def _call(receiver: str) -> Record:
    step = {"component": {"name": "ask"}, "idempotencyKey": "key"}
    return {"step": step, "status": "succeeded", "remote": {"application": "receiver", "executionId": receiver}}


def _receivers(names: Iterable[str]) -> Iterator[Record]:
    origin = {"application": "caller", "executionId": "one", "workflow": {"name": "flow"}}
    return (_least("receiver", name, origin=origin | {"step": {"idempotencyKey": "key"}}) for name in names)


def _one_key() -> Iterator[Record]:
    names = [f"r{number}" for number in range(4000)]
    yield _least("caller", "one", toolCalls=list(map(_call, names)))
    yield from _receivers(names)


def _one_id() -> Iterator[Record]:
    names = [f"r{number}" for number in range(2700)]
    yield from (_least("caller", "one", tenantId=f"t{name}", toolCalls=[_call(name)]) for name in names)
    yield from _receivers(names)


RESHAPED: dict[str, Callable[[Iterator[Record]], Iterator[Record]]] = {
    "half-pairs": _half_pairs,
    "deep-children": _deep_children,
}
SMALL = {"one-key": _one_key, "one-id": _one_id}
SMALL_BYTES = 2_400_000  # about what each of those comes to


def _write(path: Path, records: Iterable[Record]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        file.writelines(json.dumps(each, separators=(",", ":")) + "\n" for each in records)


def write_shape(shape: str, plain: Path, out: Path) -> None:
    if shape in SMALL:
        _write(out / "all" / "records.jsonl", SMALL[shape]())
        return
    shutil.copytree(plain, out, ignore=shutil.ignore_patterns("*.jsonl"))
    for path in plain.glob("*/*.jsonl"):
        with path.open("rb") as lines:
            _write(out / path.relative_to(plain), RESHAPED[shape](map(json.loads, lines)))


if __name__ == "__main__":
    write_shape(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
