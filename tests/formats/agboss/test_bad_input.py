"""The first fault in file order ends the run, with a code and a message that names the cause."""

import json
import os
from pathlib import Path

import pytest

from tests.support.declared import eval_run, save, snapshot
from tests.support.loading import asked, line, lines, refusal, use_blocks_of, written
from tests.support.records import call, child, origin, record, step

UNKNOWN = (
    "is not a file of traces, an MCP tool list, an A2A agent card, or an AGBoss snapshot, eval run or record export"
)
SCHEMA = "[hub.input-schema] "
RECORD = record("app", "e")
BANNER = b"\n> app@1.0.0 describe\n> agboss describe --json\n\n"
DESCRIBE = json.dumps(snapshot("app"), indent=2)


def test_a_path_that_does_not_exist():
    assert refusal("no/such") == "[hub.input-not-found] no/such: no such file or folder"


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda path: path.symlink_to("gone"), "No such file or directory"),
        (lambda path: path.symlink_to(path.name), "Too many levels of symbolic links"),
        (os.mkfifo, "it is a pipe or a device; save its content as a file, or pipe it into `-`"),
    ],
)
def test_a_file_that_cannot_be_opened(make, reason):
    make(Path("a.jsonl"))
    assert refusal(".") == f"[hub.input-unreadable] a.jsonl: cannot be read: {reason}"


@pytest.mark.parametrize("closed", ["hub/a.jsonl", "hub"])
def test_a_file_or_folder_without_permission(closed):
    written("hub/a.jsonl", line())
    Path(closed).chmod(0o300)
    if os.access(closed, os.R_OK):
        pytest.skip("this user may read anything")
    assert refusal(".") == f"[hub.input-unreadable] {closed}: cannot be read: Permission denied"
    Path(closed).chmod(0o700)


def test_two_snapshots_of_one_version():
    save(Path("a.json"), snapshot("shop", "1.2.3"))
    save(Path("b.json"), snapshot("shop", "1.2.3", roles=["other"]))
    said = refusal(".")
    assert said.startswith("[hub.duplicate-application] ")
    assert all(word in said for word in ("shop", "1.2.3", "a.json", "b.json"))


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"executionId": 42}, ".executionId is not a string"),
        ({"tenantId": None}, ".tenantId is not a string"),
        ({"application": "app"}, ".application is not an object"),
        ({"spend": {"totalUsd": "0.5"}}, ".spend.totalUsd is not a number"),
        ({"spend": {"totalUsd": True}}, ".spend.totalUsd is not a number"),
        ({"spend": {"totalUsd": 1, "trace": [{}]}}, ".spend.trace[0].caller is not a string"),
        ({"steps": {}}, ".steps is not an array"),
        ({"steps": [None]}, ".steps[0] is not an object"),
        ({"steps": [step(calls=1.5)]}, ".steps[0].spend.calls is not a whole number"),
        ({"steps": [step(calls=None)]}, ".steps[0].spend.calls is not a number"),
        ({"toolCalls": [call("k", ("b", "1"), refused=1)]}, ".toolCalls[0].remote.refused is not a boolean"),
        ({"origin": origin("a", "1", None)}, ".origin.step.idempotencyKey is not a string"),
        ({"error": {"code": "x", "cause": {"code": 1}}}, ".error.cause.code is not a string"),
        (
            {"children": [child("c", steps=[step()] * 3 + [step(input_hash=1)])]},
            ".children[0].steps[3].inputHash is not a string",
        ),
        ({"schema": 2}, ".schema is 2; this meshhub reads record schema 1: upgrade meshhub"),
        ({"schema": "1"}, ".schema is not a number"),
        ({"kind": "agboss.thread"}, ' is not an agboss.execution-record: it is of kind "agboss.thread"'),
        ({"startedAt": 1792141200}, ".startedAt is not a string"),
        (
            {"startedAt": "2026-10-16T09:00:00"},
            ".startedAt is a time without a zone: end it with Z or an offset such as +02:00"
            " (found '2026-10-16T09:00:00')",
        ),
        (
            {"endedAt": "2026-02-30T09:00:00Z"},
            ".endedAt is not an ISO 8601 time, such as 2026-10-16T09:00:00Z (found '2026-02-30T09:00:00Z')",
        ),
    ],
)
def test_a_field_is_named_and_never_coerced(fields, problem):
    written("bad.jsonl", line() + line(**fields) + line())
    assert refusal("bad.jsonl") == f"{SCHEMA}bad.jsonl: line 2{problem}"


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (line() + b"{oops}\n", "line 2 is not JSON"),
        (b"```json\n" + line() + b"```\n", "line 1 is not JSON"),
        (line() + bytes(4096), "line 2 is not JSON"),
        (line() + b"null\n", "line 2 is not an object"),
        (line() + line(input=float("nan")), "line 2 is not JSON: it holds NaN"),
        (line() + line()[:99], "line 2 is not JSON: the file ends inside it, as when an export is interrupted"),
        (line() + '{"a": "é'.encode()[:-1], "line 2 is not JSON: the file ends inside it"),
        (line().strip() + line(), "line 1 is not JSON: it holds several records"),
        (lines(2).replace(b"\n", b"\r"), "line 1 is not JSON: it holds several records"),
        (json.dumps(RECORD, indent=2).encode(), "holds pretty-printed records"),
        (json.dumps([RECORD]).encode(), "holds records wrapped in an array"),
        (json.dumps([RECORD], indent=2).encode(), "holds records wrapped in an array"),
        (BANNER + line(), "line 2 is not JSON: it looks like npm's banner"),
        (b"// note\n" + line(), "line 1 is not JSON: it begins with a code fence or a comment"),
        (lines(2).decode().encode("utf-16"), "is an export in UTF-16 or UTF-32, not UTF-8"),
        (line() + b'{"input": "caf\xe9", ' + line()[1:], "line 2 is not UTF-8 (byte 15)"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize("name", ["bad.jsonl", "bad.json"])
def test_the_cause_of_a_broken_export_is_named(name, content, problem):
    assert refusal(written(name, content)).startswith(f"{SCHEMA}{name}: {problem}")


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b'{"kind": "agboss.plan"}', f'{UNKNOWN} (found kind "agboss.plan")'),
        (b'{"command": "lint"}', f'{UNKNOWN} (found command "lint")'),
        (DESCRIBE.replace("\n}", ",}").encode(), "is not JSON: "),
        (b"[1]", f"{UNKNOWN} (found JSON that is not an object)"),
        (json.dumps(snapshot("app") | {"schema": 2}).encode(), "describe schema 2 is not supported"),
        (json.dumps(eval_run("app", schemaVersion=6)).encode(), "agboss.eval-run schemaVersion 6 is not supported"),
        (BANNER + DESCRIBE.encode(), "is not JSON: it looks like npm's banner"),
        (b"```json\n" + DESCRIBE.encode(), "is not JSON: it begins with a code fence or a comment"),
        (DESCRIBE[:200].encode(), "is not JSON: it is cut off"),
        (DESCRIBE.replace('"app"', '"café"').encode("cp1252"), "is not UTF-8 or UTF-16"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_cause_of_a_broken_document_is_named(content, problem):
    assert refusal(written("x.json", content)).startswith(f"{SCHEMA}x.json: {problem}")


@pytest.mark.parametrize("block_bytes", [100, len(line("e0")), 2000, 10**7])
@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_lines_count_from_one_with_blank_ones_across_blocks(monkeypatch, block_bytes, ending):
    use_blocks_of(monkeypatch, block_bytes)
    written("a.jsonl", lines(2))
    written("bad.jsonl", (b"\n" + (lines(3) + b"\n \n") * 4 + b"oops\n" + lines(5) + b"{\n").replace(b"\n", ending))
    assert refusal(".") == f"{SCHEMA}bad.jsonl: line 22 is not JSON"


def test_lines_are_counted_far_into_a_block():
    written("bad.jsonl", line() * 20_000 + line(status=1))
    assert refusal(".") == f"{SCHEMA}bad.jsonl: line 20001.status is not a string"


@pytest.mark.parametrize("first", range(4))
def test_the_first_fault_in_file_order_is_the_one_told(first):
    paths = [written("a.jsonl", lines(200) + b"x\n"), written("b.json", b"{}"), "c", written("d.jsonl", b"x\n")]
    assert refusal(*paths[first:], *paths[:first]).split()[1] == f"{paths[first]}:"


def test_skipped_lines_are_counted_by_file_and_the_rest_is_read(monkeypatch, cli):
    use_blocks_of(monkeypatch, 1500)
    written("a.jsonl", b"oops\n" + lines(9) + line(status=1) + line("last") + line()[:50])
    written("b.jsonl", line("b"))
    written("c.jsonl", b"[]\n")
    shown = cli("show", ".", "--skip-bad-lines", "--json")
    inputs = shown.result["inputs"]
    assert (inputs["records"], inputs["skippedLines"]) == (11, 4)
    assert [(each["count"], each.get("skippedLines")) for each in inputs["files"]] == [(10, 3), (1, None), (0, 1)]
    assert shown.envelope["warnings"] == ["skipped 4 bad lines: a.jsonl (3), c.jsonl (1)"]
    assert "skipped 4 bad lines" in shown.err


def test_skipping_lines_does_not_skip_files():
    written("a.json", b"{}")
    assert refusal(".", skip_bad_lines=True).startswith(f"{SCHEMA}a.json: {UNKNOWN}")


def test_a_masked_time_of_a_step_or_call_is_null_with_one_warning():
    masked = {"startedAt": "[PHONE]T09:00:00Z", "endedAt": "2026-10-16T09:00:01Z"}
    written("a.jsonl", line(steps=[step(**masked)], toolCalls=[call("k", ("b", "1"), **masked)]))
    written("b.jsonl", line("f", children=[child("c", steps=[step(**masked)])]))
    assert asked("warnings", ".") == [
        "3 times of steps or tool calls did not parse, now null: a.jsonl (2), b.jsonl (1)"
    ]
    assert "p95DurationMs" not in asked("edges", ".")[0]
