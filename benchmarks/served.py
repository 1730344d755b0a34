"""Times a cold start of `meshhub ui` and then its answers. No request is repeated, so no remembered answer helps."""

import json
import os
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from itertools import islice
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

from benchmarks import cases
from benchmarks.measure import CommandFailed, Measurement, wait_for_peak
from benchmarks.passes import record_files_of

_REQUESTS = 7
_ANNOUNCEMENT = re.compile(rb"http://127\.0\.0\.1:(\d+)/\?token=(\w+)")


def measure_ui(meshhub: Sequence[str], hub: Path, cache: Path) -> tuple[Measurement, dict[str, Measurement]]:
    """The time until the server listens, with its peak over the whole run, and each route's median by title."""
    roots = _roots_of_trees(hub)
    command, env = [*meshhub, "ui", str(hub), "--port", "0"], {**os.environ, "MESHHUB_CACHE_DIR": str(cache)}
    with tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=errors) as server:
            try:
                assert server.stdout
                address = _ANNOUNCEMENT.search(server.stdout.readline())
                load_seconds = time.perf_counter() - started
                if not address:
                    errors.seek(0)
                    raise CommandFailed(f"meshhub ui did not start: {errors.read().decode(errors='replace').strip()}")
                requests = _ask(int(address[1]), address[2].decode(), roots)
            finally:
                os.kill(server.pid, signal.SIGTERM)  # `terminate` might reap it, and lose its peak
                peak_bytes = wait_for_peak(server)
    return Measurement(load_seconds, peak_bytes), requests


def _roots_of_trees(hub: Path) -> list[str]:
    """Executions that came from outside the mesh and called another application."""
    roots: dict[str, None] = {}
    for path in record_files_of(hub):
        with path.open("rb") as export:
            origins = (json.loads(line).get("origin", {}) for line in islice(export, 200))
            roots |= {origin["rootExecutionId"]: None for origin in origins if origin.get("hops") == 1}
    if not roots:
        raise CommandFailed(f"{hub} has no tree to ask for")
    return list(roots)[:_REQUESTS]


def _ask(port: int, token: str, roots: list[str]) -> dict[str, Measurement]:
    def seconds(route: str, expected: str, **parameters: str | int) -> float:
        started = time.perf_counter()
        try:
            with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
                connection.request("GET", f"{route}?{urlencode({'token': token, **parameters})}")
                answer = connection.getresponse()
                body = answer.read()
        except (OSError, HTTPException) as error:
            raise CommandFailed(f"{route} did not answer: {error}") from None
        elapsed = time.perf_counter() - started
        if answer.status != 200 or expected.encode() not in body:
            raise CommandFailed(f"{route} answered {answer.status} without {expected}")
        return elapsed

    times = {
        cases.UI_SEARCH: [seconds("/records", root, q=root[:8]) for root in roots],
        cases.UI_RECORDS: [seconds("/api/records", '"total"', offset=50 * page) for page in range(_REQUESTS)],
        cases.UI_TREE: [seconds(f"/api/trees/{root}", root) for root in roots],
    }
    return {title: Measurement(median(each)) for title, each in times.items()}
