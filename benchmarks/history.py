"""The history's benchmark: `python -m benchmarks.history`. A missed target is printed, and is no failure.

The nights are ingested once, and the history's states before the nights that are measured are kept. Those nights are
then ingested again and again in turn, so that a machine whose speed drifts over an hour still gives a true ratio.
"""

import argparse
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import partial
from pathlib import Path

from benchmarks import s3
from benchmarks.contenders import MESHHUB, ROOT, made, short_size
from benchmarks.generate.sizes import size
from benchmarks.measure import MB, CommandFailed, Measurement, hardware, interleave, print_table, run
from benchmarks.nights import FIRST_DAY
from benchmarks.passes import read_bytes

_HEADER = ("Case", "Measured", "Against", "Ratio", "Target", "Result")
_EARLY, _WEEK, _OBJECTS = 5, 7, 5000
_DELAY_S = 0.03
_HERE = {"PYTHONPATH": str(ROOT)}

Row = list[str]


def _row(case: str, measured: str, against: str, ratio: float | None, most: float | None, unit: str = "×") -> Row:
    shown = "" if ratio is None else f"{ratio:.3g}{unit}"
    verdict = "" if most is None or ratio is None else "met" if ratio <= most else "missed"
    return [case, measured, against, shown, "" if most is None else f"{most:g}{unit}", verdict]


def _time_row(case: str, subject: Measurement, against: str, seconds: float, most: float | None) -> Row:
    return _row(case, f"{subject.seconds:.1f} s", f"{against}, {seconds:.1f} s", subject.seconds / seconds, most)


def _memory_row(case: str, subject: Measurement, most_mb: int) -> Row:
    return [
        case,
        f"{subject.peak_mb:,.0f} MB",
        "",
        "",
        f"{most_mb:,} MB",
        "met" if subject.peak_mb <= most_mb else "missed",
    ]


def _linked_copy(history: Path, copy: Path) -> Path:
    """A history's files never change, so a copy of links is as good as another history."""
    shutil.rmtree(copy, ignore_errors=True)
    return shutil.copytree(history, copy, copy_function=os.link)


def _bytes_in(folder: Path) -> int:
    return sum(each.stat().st_size for each in folder.rglob("*") if each.is_file())


class _Nights:
    """Histories of one kind of input. They are kept under `data`, so that a later run need not ingest them again."""

    def __init__(self, kind: str, count: int, night_bytes: int, data: Path, scratch: Path) -> None:
        self._kind, self._count, self._scratch = kind, count, scratch
        name = f"{short_size(night_bytes)}-{kind}"
        self._template = made(
            data / f"{name}-night", "benchmarks.nights", lambda draft: [kind, str(night_bytes), draft]
        )
        self._kept = data / f"{name}-histories"
        self._kept.mkdir(exist_ok=True)

    def _files(self, night: int) -> Path:
        shutil.rmtree(files := self._scratch / "night", ignore_errors=True)
        run([sys.executable, "-m", "benchmarks.nights", "night", str(night), self._template, files], _HERE)
        time.sleep(0.1)  # a file that was written an instant ago is read with more care
        return files

    def _history_of(self, first: int, last: int) -> Path:
        """Of those nights, with its results worked out by this release. Each night's files are deleted in turn."""
        history, draft = self._kept / f"{first}-{last}", self._kept / f"{first}-{last}.unfinished"
        if not history.exists():
            done = self._kept / f"{draft.name}.night"
            for night in range(int(done.read_text()) + 1 if done.exists() else first, last + 1):
                measured = run([*MESHHUB, "ingest", self._files(night), "--into", draft])
                print(f"night {night} of {self._kind}: {measured.seconds:.1f} s", file=sys.stderr)
                done.write_text(str(night))
            draft.rename(history)
            done.unlink()
        (nothing := self._scratch / "nothing").mkdir(exist_ok=True)
        run([*MESHHUB, "ingest", nothing, "--into", history])
        return history

    def _night(self, night: int, before: Path) -> Measurement:
        """It leaves the history with that night in the scratch folder, under the night's number."""
        history = _linked_copy(before, self._scratch / f"{self._kind}-{night}")
        return run([*MESHHUB, "ingest", self._files(night), "--into", history])

    def _show(self, history: Path, *options: str | Path) -> Measurement:
        shutil.rmtree(cache := self._scratch / "cache", ignore_errors=True)
        return run([*MESHHUB, "show", history, *options], {"MESHHUB_CACHE_DIR": str(cache)})

    def _bare_read(self) -> Measurement:
        baseline = ROOT / "benchmarks" / ("baseline.py" if self._kind == "records" else "traces/baseline.py")
        return run([sys.executable, baseline, self._scratch / "night"])

    def rows(self, repeats: int) -> Iterator[Row]:
        count, kind, page = self._count, self._kind, ("--html", self._scratch / "mesh.html")
        early, late = self._history_of(1, _EARLY - 1), self._history_of(1, count - 1)
        week, whole = self._history_of(count - _WEEK + 1, count), self._scratch / f"{kind}-{count}"
        window = ("--since", f"{_WEEK}d", "--now", str(FIRST_DAY + timedelta(count)))
        found = interleave(
            {
                "early": partial(self._night, _EARLY, early),
                "late": partial(self._night, count, late),
                "bare": self._bare_read,
                "all": partial(self._show, whole),
                "page": partial(self._show, whole, *page),
                "window": partial(self._show, whole, *window, *page),
                "week": partial(self._show, week, *window, *page),
            },
            repeats,
        )
        last, fifth, night = found["late"], found["early"], f"night {count} of {kind}"
        yield _time_row(night, last, f"night {_EARLY}", fifth.seconds, 1.5)
        for verb, own, theirs in (
            ("read", last.read_bytes, fifth.read_bytes),
            ("written", last.written_bytes, fifth.written_bytes),
        ):
            yield _row(
                f"its bytes {verb}",
                f"{own / MB:,.0f} MB",
                f"{theirs / MB:,.0f} MB",
                own / theirs if theirs else None,
                1.5,
            )
        yield _memory_row("its memory", last, 700)
        for name, title in (("all", f"show of all {count} nights"), ("page", "the same with the page")):
            yield _time_row(title, found[name], f"{count} bare reads", found["bare"].seconds * count, 0.1)
            yield _memory_row("its memory", found[name], 2000)
        yield _time_row(
            "show --since 7d, with the page", found["window"], "a history of those nights", found["week"].seconds, 1.5
        )
        stored, files = _named_bytes(whole), count * _bytes_in(self._scratch / "night")
        yield _row(
            "the history's size",
            f"{stored / MB:,.0f} MB",
            f"the files, {files / MB:,.0f} MB",
            100 * stored / files,
            20,
            "%",
        )


def _named_bytes(history: Path) -> int:
    """Of the files that its manifest names. The others go after a day."""
    from meshhub.formats.history.layout import MANIFESTS, decoded

    manifest = decoded(max((history / MANIFESTS).glob("*.json")).read_bytes(), str(history))
    return sum(each.bytes for each in manifest.stored_files())


def _bucket_rows(hub_bytes: int, data: Path, scratch: Path, repeats: int) -> Iterator[Row]:
    if not s3.weed_program():
        raise CommandFailed(f"the bucket's case needs SeaweedFS: {s3.INSTALL}")
    options: list[str | Path] = ["--size", f"{hub_bytes / 1000:f}kB", "--files", str(_OBJECTS)]
    hub = made(data / f"{_OBJECTS}-{short_size(hub_bytes)}", "benchmarks.generate", lambda draft: [draft, *options])
    (server_folder := scratch / "s3").mkdir()

    def show(path: str | Path, endpoint: str) -> Measurement:
        shutil.rmtree(cache := scratch / "cache", ignore_errors=True)
        environment = s3.environment_for(endpoint) | {"MESHHUB_CACHE_DIR": str(cache)}
        return run([*MESHHUB, "show", path, "--html", scratch / "mesh.html"], environment)

    with s3.s3_server(server_folder) as endpoint, s3.proxy_to(endpoint) as proxy:
        client, address = s3.client_of(endpoint), f"s3://{s3.BUCKET}/hub/"

        def upload(file: Path) -> None:
            client.put_object(Bucket=s3.BUCKET, Key=f"hub/{file.relative_to(hub)}", Body=file.read_bytes())

        with ThreadPoolExecutor(4) as threads:
            list(threads.map(upload, filter(Path.is_file, hub.rglob("*"))))
        read_bytes(hub)
        proxy.delay_s = _DELAY_S
        places = {"disk": (str(hub), endpoint), "bucket": (address, endpoint), "slow": (address, proxy.endpoint)}
        contenders: dict[str, Callable[[], Measurement]] = {name: partial(show, *each) for name, each in places.items()}
        found = interleave(contenders, repeats)
    disk = found["disk"].seconds
    yield _time_row(f"cold show of {_OBJECTS:,} objects in a bucket", found["bucket"], "the same from disk", disk, 2)
    yield _time_row("the same with 30 ms added to each request", found["slow"], "the same from disk", disk, None)
    yield _row("its memory", f"{found['bucket'].peak_mb:,.0f} MB", "", None, None)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.history", description="Measures a history, and a bucket."
    )
    add = parser.add_argument
    add("--cases", nargs="+", choices=("records", "spans", "bucket"), default=("records", "spans", "bucket"))
    add(
        "--nights",
        type=int,
        choices=range(8, 256),
        metavar="N",
        default=10,
        help="of each kind; the targets are for 100 of records (default: 10)",
    )
    add("--size", type=size, default="1GB", help="of a night, and of the bucket's objects together (default: 1GB)")
    add("--repeats", type=int, default=3, help="rounds, in each of which every contender runs once (default: 3)")
    add("--data", type=Path, default=ROOT / ".artifacts" / "hubs", help="where inputs and histories are kept")
    options = parser.parse_args(arguments)
    (data := options.data.resolve()).mkdir(parents=True, exist_ok=True)
    rows: list[Row] = []
    status = 0
    for case in options.cases:
        with tempfile.TemporaryDirectory(prefix="scratch-", dir=data) as scratch:
            try:
                if case == "bucket":
                    rows += _bucket_rows(options.size, data, Path(scratch), options.repeats)
                else:
                    rows += _Nights(case, options.nights, options.size, data, Path(scratch)).rows(options.repeats)
            except CommandFailed as error:
                print(f"{case}: {error}", file=sys.stderr)
                status = 1
    print_table(_HEADER, rows)
    print(f"\nMedian time and highest peak over interleaved rounds ({options.repeats}). Every show has an empty cache.")
    print(f"Hardware: {hardware()}")
    return status


if __name__ == "__main__":
    sys.exit(main())
