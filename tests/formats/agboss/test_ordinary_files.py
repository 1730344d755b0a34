"""A file as people really save it gives the same result as a clean one."""

import json
from pathlib import Path

import pytest

from tests.support.declared import eval_run, snapshot
from tests.support.loading import asked, asked_of, line, use_blocks_of, written
from tests.support.records import record, step

BOM = "\ufeff"
RECORDS = [record("café", f"e{number}", usd=2, seconds=number, steps=[step()]) for number in range(3)]
CLEAN = "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in RECORDS)


def figures(path):
    [health] = asked("health", path)
    return health["application"], *(health["records"][key] for key in ("executions", "spendUsd", "p95DurationMs"))


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(BOM + CLEAN, id="byte order mark"),
        pytest.param("".join(BOM + each for each in CLEAN.splitlines(True)), id="files with marks, joined"),
        pytest.param(CLEAN.replace("\n", "\r\n"), id="CRLF"),
        pytest.param("\n" + CLEAN.replace("\n", "\n\n \t\n"), id="blank lines"),
        pytest.param(CLEAN.replace("\n", " \n  "), id="spaces around lines"),
        pytest.param(CLEAN.rstrip(), id="no final newline"),
        pytest.param("\n".join(json.dumps(each, sort_keys=True) for each in RECORDS), id="sorted keys and escapes"),
        pytest.param(CLEAN.replace(": 1,", ": 1.0,").replace(": 1}", ": 1e0}").replace(": 2}", ": 2.0}"), id="2.0"),
        pytest.param(CLEAN.replace('"steps"', '"error": null, "origin": null, "steps"'), id="null for absent"),
        pytest.param(CLEAN.replace('"steps"', '"input": "cut \\ud83d", "steps"'), id="half a pair"),
        pytest.param(CLEAN.replace('"steps"', '"input": "a\u2028b\x85c", "steps"'), id="Unicode line ends in text"),
    ],
)
def test_an_export(text):
    assert figures(written("a.json", text.encode())) == ("café", 3, 6, 2000)


def test_a_character_that_lies_across_two_blocks(monkeypatch):
    use_blocks_of(monkeypatch, 301)
    text = BOM + CLEAN.replace('"steps"', f'"input": "{"😀" * 200}", "steps"')
    assert figures(written("a.jsonl", text.encode())) == ("café", 3, 6, 2000)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_a_snapshot_and_an_eval_run(encoding):
    for name, document in {"a.json": snapshot("café"), "b.json": eval_run("café")}.items():
        written(name, json.dumps(document, indent=2, ensure_ascii=False).replace("\n", "\r\n").encode(encoding))
    assert asked("snapshots", ".") == [{"name": "café", "version": "1.0.0", "file": "a.json"}]
    assert [(each["application"], len(each["suites"])) for each in asked("health", ".")] == [("café", 1)]


def test_times_with_an_offset_or_any_number_of_decimals():
    spellings = ["2026-10-17T01:30:00+02:00", "2026-10-16T14:00:00.0-09:30", "2026-10-16T23:30:00+0000"]
    spellings += ["2026-10-16T23:30:00" + ".000000000"[: digits + bool(digits)] + "Z" for digits in range(10)]
    health = asked_of("health", *(record(each, "e", startedAt=each) for each in spellings))
    assert [each["records"]["firstStartedAt"] for each in health] == ["2026-10-16T23:30:00.000Z"] * 13


@pytest.mark.parametrize("half", ["\ud83d", "\ude00"])
def test_half_a_pair_in_a_name_is_the_replacement_character(half):
    assert asked_of("applications", record(f"cut {half}", "e"), record("whole 😀", "e")) == ["cut \ufffd", "whole 😀"]


def test_fields_that_are_not_read_hold_anything():
    payloads = [b"1", b'"x"', b"[1, {}]", b'{"a": 1, "a": 2}', b"null", b"1e999", b"9" * 5000, b"[" * 400 + b"]" * 400]
    rows = [b'{"input": %s, "new": %s, ' % (each, each) + line(f"e{n}")[1:] for n, each in enumerate(payloads)]
    assert asked("inputs", written(Path("a.jsonl"), b"".join(rows)))["records"] == len(payloads)
