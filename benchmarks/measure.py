"""Timing that holds on a noisy machine: contenders take turns, and each is judged by its median."""

import os
import platform
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from statistics import median

MB = 1000 * 1000
_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Measurement:
    seconds: float
    peak_bytes: int = 0
    page_bytes: int = 0  # of the report, if the command wrote one
    read_bytes: int = 0  # by system calls, where Linux counts them
    written_bytes: int = 0

    @property
    def peak_mb(self) -> float:
        return self.peak_bytes / MB


class CommandFailed(Exception):
    """A measured command did not do its job, so its time means nothing."""


def run(command: Sequence[str | Path], env: Mapping[str, str] | None = None) -> Measurement:
    """The wall time and peak resident memory of one command, with `env` added to the environment.

    Linux counts a child's peak from its parent's at the fork, so call this from a process that stays small.
    """
    arguments = [str(argument) for argument in command]
    with tempfile.TemporaryFile() as errors:
        moved, started = _bytes_moved(), time.perf_counter()
        child = subprocess.Popen(arguments, env={**os.environ, **(env or {})}, stdout=subprocess.DEVNULL, stderr=errors)
        peak_bytes = wait_for_peak(child)
        seconds = time.perf_counter() - started
        if child.returncode:
            errors.seek(0)
            said = errors.read().decode(errors="replace").strip()
            raise CommandFailed(f"{shlex.join(arguments)} ended with status {child.returncode}: {said}")
    read, written = (now - before for now, before in zip(_bytes_moved(), moved, strict=True))
    return Measurement(seconds, peak_bytes, read_bytes=read, written_bytes=written)


def _bytes_moved() -> tuple[int, int]:
    """The bytes that this process and its ended children have read, and written."""
    counters = Path("/proc/self/io")
    counts = dict(line.split(": ") for line in counters.read_text().splitlines()) if counters.exists() else {}
    return int(counts.get("rchar", 0)), int(counts.get("wchar", 0))


def wait_for_peak(child: subprocess.Popen[bytes]) -> int:
    """Waits for the child to end, and gives its peak resident memory in bytes."""
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    return usage.ru_maxrss * _RSS_UNIT


def interleave(contenders: Mapping[str, Callable[[], Measurement]], repeats: int) -> dict[str, Measurement]:
    """Runs every contender once a round, and gives each one's median time and highest peak."""
    rounds = [{name: measure() for name, measure in contenders.items()} for _ in range(repeats)]
    return {name: _overall([one[name] for one in rounds]) for name in contenders}


def _overall(runs: Sequence[Measurement]) -> Measurement:
    seconds = median(one.seconds for one in runs)
    return Measurement(seconds, *map(max, list(zip(*map(astuple, runs), strict=True))[1:]))


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Prints a Markdown table whose columns also line up in a terminal."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    for row in (header, ["-" * width for width in widths], *rows):
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)) + " |", flush=True)


def hardware() -> str:
    memory_gib = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return (
        f"{_processor()}, {os.cpu_count()} cores, {memory_gib:.0f} GiB, "
        f"{platform.system()} {platform.machine()}, Python {platform.python_version()}"
    )


def _processor() -> str:
    described = Path("/proc/cpuinfo")
    lines = described.read_text().splitlines() if described.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.processor() or "unnamed processor")
