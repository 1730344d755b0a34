"""Runs one contender once, from the state that its title promises. Only the command itself is timed."""

import itertools
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks import cases
from benchmarks.generate import shapes
from benchmarks.generate.clock import iso, moment_at
from benchmarks.generate.sizes import size_text
from benchmarks.measure import CommandFailed, Measurement, run
from benchmarks.passes import read_bytes, record_files_of
from benchmarks.served import measure_ui

ROOT = Path(__file__).resolve().parents[1]
MESHHUB = [sys.executable, "-m", "meshhub"]
_MANY = 5000
_SETTLING_S = 1  # a file that was written an instant ago is read with more care
_EXPORT = "history.duckdb"


class Contenders:
    """Hubs are generated under `data` when first needed, and kept. Caches and pages go to `scratch`."""

    def __init__(self, data: Path, size: int, scratch: Path, traces: Path | None) -> None:
        self._data, self._size, self._scratch, self._traces = data, size, scratch, traces
        self._cached: set[Path] = set()
        self._requests: dict[str, Measurement] = {}
        self._years = itertools.count(1900)
        self._caller: Measurement | None = None

    def by_title(self) -> dict[str, Callable[[], Measurement]]:
        """In the order of a round: what reuses a cache or a server follows what makes it."""
        here = ROOT / "benchmarks"
        return {
            cases.BYTES: lambda: run([sys.executable, here / "passes.py", "bytes", self._base()]),
            cases.JSON_LOADS: lambda: run([sys.executable, here / "passes.py", "json", self._base()]),
            cases.BASELINE: lambda: run([sys.executable, here / "baseline.py", self._base()]),
            cases.CLICKHOUSE: lambda: run([sys.executable, here / "baseline.py", self._base(), "clickhouse"]),
            cases.COLD: lambda: self._cold(self._base()),
            cases.WARM: lambda: self._warm(self._base()),
            cases.QUERIES: lambda: self._warm(self._base(), *self._new_window()),
            cases.NO_CACHE: lambda: self._cold(self._base(), "--no-cache"),
            cases.NO_SCANNER: lambda: self._cold(self._base(), MESHHUB_PARSER="arrow"),
            cases.HALF_PAIRS: lambda: self._cold(self._shaped("half-pairs")),
            cases.DEEP_CHILDREN: lambda: self._cold(self._shaped("deep-children")),
            cases.SMALL: lambda: self._cold(_generated(self._data / "small", shapes.SMALL_BYTES)),
            cases.ONE_KEY: lambda: self._cold(self._shaped("one-key")),
            cases.ONE_ID: lambda: self._cold(self._shaped("one-id")),
            cases.MANY_FILES: lambda: self._cold(self._many_files()),
            cases.SPANS_BASELINE: lambda: run([sys.executable, here / "traces" / "baseline.py", self._spans()]),
            cases.SPANS: lambda: self._cold(self._spans()),
            cases.IMPORTS: lambda: run([sys.executable, "-c", "import duckdb, pyarrow, typer, jinja2"]),
            cases.DEMO: lambda: self._cold(ROOT / "fixtures" / "hub"),
            cases.DEMO_AGAIN: lambda: self._warm(ROOT / "fixtures" / "hub"),
            cases.UI_LOAD: self._serve,
            **{title: partial(self._request, title) for title in (cases.UI_SEARCH, cases.UI_RECORDS, cases.UI_TREE)},
            cases.LARGE_COLD: lambda: self._cold(self._large()),
            cases.LARGE_WARM: lambda: self._warm(self._large()),
            cases.LARGE_NEWEST: lambda: self._warm(self._large(), *self._newest_tenth()),
            cases.LARGE_ADDED: lambda: self._warm(self._large(), self._newer("benchmarks.generate")),
            cases.LARGE_EXPORT: self._export,
            cases.LARGE_DATABASE: lambda: self._cold(self._scratch / _EXPORT),
            cases.LARGE_SPANS: lambda: self._cold(self._large_spans()),
            cases.LARGE_SPANS_ADDED: lambda: self._warm(self._large_spans(), self._newer("benchmarks.traces")),
            cases.CLUSTER_ALL: self._on_a_cluster,
            cases.CLUSTER_CALLER: self._caller_on_the_cluster,
            cases.LARGE_LIMITED: lambda: self._cold(self._large(), "--memory-limit", "1GB"),
        }

    def _base(self) -> Path:
        hub = _generated(self._data / short_size(self._size), self._size)
        read_bytes(hub)  # a larger hub may have pushed it out of the system's page cache
        return hub

    def _many_files(self) -> Path:
        name = f"{_MANY}-{short_size(self._size)}"
        base, hub = self._base(), _generated(self._data / name, self._size, "--files", str(_MANY))
        if len({sum(path.stat().st_size for path in record_files_of(each)) for each in (base, hub)}) > 1:
            raise CommandFailed(f"{base} and {hub} do not hold the same records: remove both to generate them again")
        read_bytes(hub)
        return hub

    def _large(self) -> Path:
        read_bytes(hub := _generated(self._data / short_size(10 * self._size), 10 * self._size))
        return hub

    def _shaped(self, shape: str) -> Path:
        hub = self._data / f"{short_size(self._size)}-{shape}"
        read_bytes(made(hub, "benchmarks.generate.shapes", lambda draft: [shape, self._base(), draft]))
        return hub

    def _repeated_traces(self, size: int) -> Path:
        assert self._traces
        source = self._traces.resolve()
        hub = self._data / f"{short_size(size)}-of-{source.name}"
        read_bytes(made(hub, "benchmarks.traces.repeated", lambda draft: [source, draft, str(size)]))
        return hub

    def _spans(self) -> Path:
        if self._traces:
            return self._repeated_traces(self._size)
        hub = self._data / f"{short_size(self._size)}-spans"
        read_bytes(made(hub, "benchmarks.traces", lambda draft: [draft, "--size", f"{self._size / 1000:f}kB"]))
        return hub

    def _large_spans(self) -> Path:
        if self._traces:
            return self._repeated_traces(10 * self._size)
        hub = self._data / f"{short_size(10 * self._size)}-spans"
        read_bytes(made(hub, "benchmarks.traces.copies", lambda draft: [self._spans(), draft]))
        return hub

    def _export(self) -> Measurement:
        hub, database = self._large(), self._scratch / _EXPORT
        database.unlink(missing_ok=True)
        return run([*MESHHUB, "export", hub, "--out", database], {"MESHHUB_CACHE_DIR": str(self._empty_cache(hub))})

    def _on_a_cluster(self) -> Measurement:
        hub, figures, self._caller = self._large(), self._scratch / "processor-seconds", None
        command: list[str | Path] = [*MESHHUB, "show", hub, "--html", self._scratch / "mesh.html"]
        environment = {"MESHHUB_CACHE_DIR": str(self._empty_cache(hub)), "PYTHONPATH": str(ROOT)}
        run([sys.executable, "-m", "benchmarks.cluster", figures, *command], environment)
        self._caller, everyone = (Measurement(float(each)) for each in figures.read_text().split())
        return everyone

    def _caller_on_the_cluster(self) -> Measurement:
        if self._caller is None:
            raise CommandFailed("the run on the cluster failed")
        return self._caller

    def _new_window(self) -> tuple[str, str]:
        """It holds every record, and no answer is cached for it."""
        return "--since", f"{next(self._years)}-01-01"

    def _newest_tenth(self) -> tuple[str, str]:
        """It starts a few milliseconds later each time, so that nothing is cached for it."""
        return "--since", iso(moment_at(0.9) + next(self._years))

    def _newer(self, generator: str) -> Path:
        """A tenth of the base size, from the fortnight after the hub's, in files that no cache has seen."""
        size, name = self._size // 10, generator.rpartition(".")[2]
        other = made(
            self._scratch / name, generator, lambda draft: [draft, "--size", f"{size / 1000:f}kB", "--seed", "2"]
        )
        newer = Path(tempfile.mkdtemp(dir=self._scratch))
        run([sys.executable, "-m", "benchmarks.generate.later", other, newer], {"PYTHONPATH": str(ROOT)})
        time.sleep(_SETTLING_S)
        return newer

    def _cache(self, hub: Path) -> Path:
        return self._scratch / f"cache-{hub.name}"

    def _empty_cache(self, hub: Path) -> Path:
        self._cached.discard(hub)
        if self._cache(hub).exists():
            shutil.rmtree(self._cache(hub))
        self._cache(hub).mkdir(mode=0o700)
        return self._cache(hub)

    def _cold(self, hub: Path, *options: str, **environment: str) -> Measurement:
        self._empty_cache(hub)
        measured = self._show(hub, *options, **environment)
        if not options:
            self._cached.add(hub)
        return measured

    def _warm(self, hub: Path, *added: str | Path) -> Measurement:
        if hub not in self._cached:
            self._cold(hub)
        return self._show(hub, *added)

    def _show(self, hub: Path, *arguments: str | Path, **environment: str) -> Measurement:
        page = self._scratch / "mesh.html"
        page.unlink(missing_ok=True)
        environment["MESHHUB_CACHE_DIR"] = str(self._cache(hub))
        measured = run([*MESHHUB, "show", hub, *arguments, "--html", page], environment)
        return replace(measured, page_bytes=page.stat().st_size)

    def _serve(self) -> Measurement:
        hub = self._base()
        self._requests.clear()
        load, self._requests = measure_ui(MESHHUB, hub, self._empty_cache(hub))
        return load

    def _request(self, title: str) -> Measurement:
        if title not in self._requests:
            raise CommandFailed("meshhub ui did not answer")
        return self._requests[title]


def short_size(size: int) -> str:
    """`1g` for 1 GB."""
    return size_text(size).replace(" ", "").removesuffix("B").lower()


def _generated(hub: Path, size: int, *options: str) -> Path:
    return made(hub, "benchmarks.generate", lambda draft: [draft, "--size", f"{size / 1000:f}kB", *options])


def made(hub: Path, module: str, arguments: Callable[[Path], list[str | Path]]) -> Path:
    """The folder gets its name only when it is whole. Another process writes it, so that this one stays small."""
    if not hub.exists():
        print(f"generating {hub}", file=sys.stderr)
        draft = hub.with_name(f"{hub.name}.unfinished")
        shutil.rmtree(draft, ignore_errors=True)
        run([sys.executable, "-m", module, *arguments(draft)], {"PYTHONPATH": str(ROOT)})
        draft.rename(hub)
    return hub
