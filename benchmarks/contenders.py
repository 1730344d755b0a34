"""Runs one contender once, from the state that its title promises. Only the command itself is timed."""

import itertools
import shutil
import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks import cases
from benchmarks.generate import shapes
from benchmarks.generate.sizes import size_text
from benchmarks.measure import CommandFailed, Measurement, run
from benchmarks.passes import read_bytes, record_files_of
from benchmarks.served import measure_ui

ROOT = Path(__file__).resolve().parents[1]
MESHHUB = [sys.executable, "-m", "meshhub"]
_MANY = 5000
_ADDED_BYTES = 1_000_000


class Contenders:
    """Hubs are generated under `data` when first needed, and kept. Caches and pages go to `scratch`."""

    def __init__(self, data: Path, size: int, scratch: Path) -> None:
        self._data, self._size, self._scratch = data, size, scratch
        self._cached: set[Path] = set()
        self._requests: dict[str, Measurement] = {}
        self._years = itertools.count(1900)

    def by_title(self) -> dict[str, Callable[[], Measurement]]:
        """In the order of a round: what reuses a cache or a server follows what makes it."""
        here = ROOT / "benchmarks"
        return {
            cases.BYTES: lambda: run([sys.executable, here / "passes.py", "bytes", self._base()]),
            cases.JSON_LOADS: lambda: run([sys.executable, here / "passes.py", "json", self._base()]),
            cases.BASELINE: lambda: run([sys.executable, here / "baseline.py", self._base()]),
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
            cases.LARGE_ADDED: lambda: self._warm(self._large(), self._new_file()),
            cases.LARGE_DATABASE: lambda: self._cold(self._large_database()),
            cases.LARGE_SPANS: lambda: self._cold(self._large_spans()),
            cases.LARGE_LIMITED: lambda: self._cold(self._large(), "--memory-limit", "1GB"),
        }

    def _base(self) -> Path:
        hub = _generated(self._data / _short(self._size), self._size)
        read_bytes(hub)  # a larger hub may have pushed it out of the system's page cache
        return hub

    def _many_files(self) -> Path:
        name = str(_MANY) if self._size == 10**9 else f"{_MANY}-{_short(self._size)}"
        base, hub = self._base(), _generated(self._data / name, self._size, "--files", str(_MANY))
        if len({sum(path.stat().st_size for path in record_files_of(each)) for each in (base, hub)}) > 1:
            raise CommandFailed(f"{base} and {hub} do not hold the same records: remove both to generate them again")
        read_bytes(hub)
        return hub

    def _large(self) -> Path:
        read_bytes(hub := _generated(self._data / _short(10 * self._size), 10 * self._size))
        return hub

    def _shaped(self, shape: str) -> Path:
        hub = self._data / f"{_short(self._size)}-{shape}"
        read_bytes(_made(hub, "benchmarks.generate.shapes", lambda draft: [shape, self._base(), draft]))
        return hub

    def _spans(self) -> Path:
        hub = self._data / f"{_short(self._size)}-spans"
        read_bytes(_made(hub, "benchmarks.traces", lambda draft: [draft, "--size", f"{self._size / 1000:f}kB"]))
        return hub

    def _large_spans(self) -> Path:
        hub = self._data / f"{_short(10 * self._size)}-spans"
        read_bytes(_made(hub, "benchmarks.traces.copies", lambda draft: [self._spans(), draft]))
        return hub

    def _large_database(self) -> Path:
        """Exported anew for each run, since what an export holds follows the code."""
        database = self._scratch / "history.duckdb"
        if not database.exists():
            cache = {"MESHHUB_CACHE_DIR": str(self._cache(self._large()))}
            run([*MESHHUB, "export", self._large(), "--out", database], cache)
        return database

    def _new_window(self) -> tuple[str, str]:
        """It holds every record, and no answer is cached for it."""
        return "--since", f"{next(self._years)}-01-01"

    def _new_file(self) -> Path:
        """Other executions of the same applications, in a file that no cache has seen."""
        source = record_files_of(_generated(self._scratch / "other-week", _ADDED_BYTES, "--seed", "2"))[0]
        return Path(shutil.copy(source, tempfile.mkdtemp(dir=self._scratch)))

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


def _short(size: int) -> str:
    """`1g` for 1 GB."""
    return size_text(size).replace(" ", "").removesuffix("B").lower()


def _generated(hub: Path, size: int, *options: str) -> Path:
    return _made(hub, "benchmarks.generate", lambda draft: [draft, "--size", f"{size / 1000:f}kB", *options])


def _made(hub: Path, module: str, arguments: Callable[[Path], list[str | Path]]) -> Path:
    """The folder gets its name only when it is whole. Another process writes it, so that this one stays small."""
    if not hub.exists():
        print(f"generating {hub}", file=sys.stderr)
        draft = hub.with_name(f"{hub.name}.unfinished")
        shutil.rmtree(draft, ignore_errors=True)
        run([sys.executable, "-m", module, *arguments(draft)], {"PYTHONPATH": str(ROOT)})
        draft.rename(hub)
    return hub
