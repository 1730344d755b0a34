"""Up to a stated limit a file is read. Past it, the refusal names the file, the line and the limit."""

import gzip
import json
import subprocess
from pathlib import Path

import pytest

import meshhub
from meshhub.common import limits
from tests.ingest.runs import run, saved, spending
from tests.support.loading import asked, command_after, line, refusal, written
from tests.support.records import call, child, step

LIMIT = "[hub.input-limit] "


def under_two_gigabytes(path, cap="RLIMIT_DATA"):
    capped = f"import resource; resource.setrlimit(resource.{cap}, (2 * 10**9,) * 2)"
    command = command_after(capped, "show", path, "--json", "--no-cache", "--threads", 2)
    finished = subprocess.run(command, capture_output=True)
    assert finished.stdout, finished.stderr
    return json.loads(finished.stdout)


def with_a_hole(name, before, size, after=b""):
    """The hole reads as zero bytes, and takes no room on disk."""
    with Path(name).open("wb") as file:
        file.write(before)
        file.truncate(len(before) + size)
        file.seek(0, 2)
        file.write(after)
    return name


@pytest.mark.long
@pytest.mark.parametrize("cap", ["RLIMIT_DATA", "RLIMIT_AS"])
def test_a_line_just_under_the_limit_is_read(cap):
    path = written("a.jsonl", line("first") + line(input="x" * (limits.LINE_BYTES - limits.MIB)) + line("last"))
    assert under_two_gigabytes(path, cap)["result"]["inputs"]["records"] == 3
    path.unlink()


def test_a_line_of_three_gigabytes_is_refused():
    error = under_two_gigabytes(with_a_hole("a.jsonl", line() + b"\n{", 3 * 10**9))["error"]
    assert error == {"code": "hub.input-limit", "message": "a.jsonl: line 3 is past the limit of 128 MiB a line"}


def test_the_lines_after_one_that_is_too_long_can_still_be_read():
    with_a_hole("a.jsonl", spending(1), limits.LINE_BYTES + 1, b"\n" + spending(2, prefix="f"))
    assert run("a.jsonl", skip_bad_lines=True).spend == 3


def test_a_small_compressed_file_with_an_endless_line():
    written("a.jsonl.gz", gzip.compress(line()) + gzip.compress(b"x" * limits.MIB) * 3000)
    assert under_two_gigabytes("a.jsonl.gz")["error"]["message"].endswith("line 2 is past the limit of 128 MiB a line")


def test_a_document_of_three_gigabytes_is_refused():
    error = under_two_gigabytes(with_a_hole("a.json", b'{"command": "describe", "x": "', 3 * 10**9))["error"]
    assert (error["code"], "128 MiB" in error["message"]) == ("hub.input-limit", True)


def children(depth, **innermost):
    nested = child("last", **innermost)
    for level in range(depth - 1):
        nested = child(f"c{level}", children=[nested])
    return [nested]


def causes(depth):
    error = {"code": "limit.deepest"}
    for _ in range(depth):
        error = {"code": "wrapped", "cause": error}
    return error


def test_children_and_causes_are_read_to_their_limits_together():
    error = causes(limits.CAUSE_DEPTH)
    deepest = children(limits.CHILD_DEPTH, toolCalls=[call("k", ("b", "9"))], steps=[step(error=error)])
    with meshhub.load(written("a.jsonl", line(children=deepest, error=error))) as hub:
        assert [each.executions for each in hub.trees] == [limits.CHILD_DEPTH + 1]
        assert (hub.health[0].records.error_codes, hub.radar[0].executions) == ({"limit.deepest": 1}, ["last"])


@pytest.mark.parametrize(
    ("fields", "what"),
    [
        ({"children": children(limits.CHILD_DEPTH + 1)}, "children"),
        ({"error": causes(limits.CAUSE_DEPTH + 1)}, "causes"),
    ],
)
def test_one_level_more_is_refused(fields, what):
    written("a.jsonl", line() + line(**fields))
    assert refusal("a.jsonl") == f"{LIMIT}a.jsonl: line 2 nests {what} past the limit of 100 levels"


@pytest.mark.parametrize(
    ("field", "opening", "closing"), [("children", '[{"children":', "}]"), ("error", '{"cause":', "}")]
)
def test_nesting_without_end_is_refused(field, opening, closing):
    nested = (opening * 200_000 + "null" + closing * 200_000).encode()
    written("a.jsonl", line(**{field: "HERE"}).replace(b'"HERE"', nested))
    assert refusal("a.jsonl").startswith(f"{LIMIT}a.jsonl: line 1 nests ")
    assert refusal(written("b.json", nested)).startswith(f"{LIMIT}b.json: nests ")


def test_a_number_too_large_to_add_up():
    written("a.jsonl", line(spend={"totalUsd": 1e300}))
    assert refusal("a.jsonl") == f"{LIMIT}a.jsonl: line 1.spend.totalUsd is past the limit of 1e+15 on numbers"


def test_the_memory_limit_and_the_threads_reach_the_engine():
    saved("a.jsonl", spending(1))
    with meshhub.load("a.jsonl", memory_limit="0.25GiB", threads=3) as hub, hub._dataset.engine.connection() as engine:
        memory, threads = engine.execute(
            "select current_setting('memory_limit'), current_setting('threads')"
        ).fetchone()
    assert (float(memory.removesuffix(" MiB")) < 256, threads) == (True, 3)


def test_five_hundred_applications():
    ring = (line(application={"name": f"{n}"}, toolCalls=[call("k", (f"{(n + 1) % 500}", "9"))]) for n in range(500))
    assert len(asked("edges", written("a.jsonl", b"".join(ring)))) == 500
