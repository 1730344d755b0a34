"""Writes a hub, a folder an application. The number of record files changes where lines go, never what they say."""

import json
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from benchmarks.generate.clock import DAY_MS
from benchmarks.generate.evals import eval_report
from benchmarks.generate.mesh import Application, Mesh
from benchmarks.generate.snapshots import snapshot
from benchmarks.generate.spend import Json
from benchmarks.generate.traffic import Line, lines

_BUFFER_BYTES = 8_000_000
_WRITTEN_NAMES = ("*/records-*.jsonl", "*/describe-*.json", "*/eval-*.json")


def write_hub(out: Path, mesh: Mesh, size: int, seed: int, files: int) -> int:
    """Replaces the generated files under `out`, and gives the number of record lines."""
    for pattern in _WRITTEN_NAMES:
        for stale in list(out.glob(pattern)):
            stale.unlink()
    return add_to_hub(out, mesh, size, seed, files)


def add_to_hub(out: Path, mesh: Mesh, size: int, seed: int, files: int) -> int:
    """The same, beside the folders of other applications that are already there."""
    exporters = [application for application in mesh.applications if application.saves_files]
    exports: dict[str, list[Path]] = {}
    for index, application in enumerate(exporters):
        folder = out / application.name
        folder.mkdir(parents=True, exist_ok=True)
        _write_documents(folder, application)
        count = len(range(index, files, len(exporters)))
        exports[application.name] = [folder / f"records-{n + 1:0{len(str(count))}}.jsonl" for n in range(count)]
        for export in exports[application.name]:
            export.touch()
    return _write_exports(exports, lines(mesh, size, seed), mesh.days)


def _write_documents(folder: Path, application: Application) -> None:
    for release in application.releases:
        if release.has_snapshot:
            _write_json(folder / f"describe-{release.version}.json", snapshot(application, release))
    for run in application.eval_runs:
        report = eval_report(application, run)
        _write_json(folder / f"eval-{report['suite']}-{report['endedAt'][:10]}.json", report)


def _write_json(path: Path, document: Json) -> None:
    path.write_bytes(json.dumps(document, indent=2).encode() + b"\n")


def _write_exports(exports: dict[str, list[Path]], stream: Iterable[Line], days: int) -> int:
    """An application's record files cover equal periods. They are appended to in turn: thousands cannot stay open."""
    buffers: defaultdict[Path, list[bytes]] = defaultdict(list)
    count = buffered = 0
    for moment, application, text, _ in stream:
        periods = exports[application]
        buffers[periods[moment * len(periods) // (days * DAY_MS)]].append(text)
        count += 1
        buffered += len(text)
        if buffered > _BUFFER_BYTES:
            _flush(buffers)
            buffered = 0
    _flush(buffers)
    return count


def _flush(buffers: dict[Path, list[bytes]]) -> None:
    for path, texts in buffers.items():
        with path.open("ab") as export:
            export.write(b"".join(texts))
    buffers.clear()
