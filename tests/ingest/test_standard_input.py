"""`-` reads what is piped in as it would the same file."""

import gzip
import io
import json
import subprocess
from pathlib import Path

import pyarrow as pa
import pytest

from tests.support.loading import command_after, lines, written

SPAN = {"traceId": "1" * 32, "spanId": "a" * 16, "name": "run", "startTimeUnixNano": 10**18}
SPANS = json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": [SPAN]}]}]}).encode()


@pytest.fixture
def piped(cli, monkeypatch):
    def run(content, *arguments):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))
        return cli(*arguments)

    return run


@pytest.mark.parametrize(
    ("content", "executions"),
    [(lines(3), 3), (gzip.compress(lines(3)), 3), (pa.compress(lines(3), "zstd", asbytes=True), 3), (SPANS, 1)],
    ids=["plain", "gzip", "zstd", "spans"],
)
def test_it_counts_beside_a_file(piped, content, executions):
    inputs = piped(content, "show", "-", written("a.jsonl", lines(1, "own")), "--json").result["inputs"]
    assert (inputs["records"], [each["file"] for each in inputs["files"]]) == (executions + 1, ["<stdin>", "a.jsonl"])


def test_a_real_pipe_leaves_no_copy_behind(monkeypatch):
    Path("spool").mkdir()
    for name in ("TMPDIR", "MESHHUB_CACHE_DIR"):
        monkeypatch.setenv(name, str(Path("spool").absolute()))
    command = command_after("", "sql", "-", "-c", "select count(record) from raw_records", "--format", "csv")
    assert subprocess.run(command, input=lines(500), capture_output=True, check=True).stdout.split()[1:] == [b"500"]
    assert [each for each in Path("spool").rglob("*") if each.is_file()] == []


def test_a_bad_line_and_a_download_that_gave_nothing_are_named(piped):
    assert "<stdin>: line 3 is not JSON" in piped(lines(2) + b"{oops\n", "show", "-").err
    assert "warning: <stdin>: is empty" in piped(b"", "show", "-").err


@pytest.mark.parametrize("command", [["sql", "-"], ["sql", "-", "-f", "-"], ["diff", "-", "-"]])
def test_it_cannot_be_read_twice(piped, command):
    outcome = piped(lines(1), *command)
    assert (outcome.status, outcome.out) == (2, "") and "standard input" in outcome.err


def test_a_terminal_is_not_waited_for(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO())
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    assert "nothing is piped into it" in cli("show", "-").err
