"""`meshhub validate` lists every fault, where a load stops at the first."""

from pathlib import Path

from meshhub.common.settings import Settings
from meshhub.validate.faults import validate
from tests.support.declared import save, snapshot
from tests.support.files import settle
from tests.support.loading import line, lines, use_blocks_of, written
from tests.support.places import DEMO


def test_sound_inputs(cli):
    records = sum(len(file.read_bytes().splitlines()) for file in DEMO.glob("*/*.jsonl"))
    outcome = cli("validate", DEMO)
    assert (outcome.status, outcome.out) == (0, f"no faults · 29 files and {records} sound records read\n")


def test_every_fault_in_file_order(cli, monkeypatch):
    use_blocks_of(monkeypatch, 1000)
    written("in/a.jsonl", lines(1) + line(42) + lines(10) + b"\n{oops\n" + line(status=None))
    written("in/b\x1b.json", b'{"kind": "other"}')
    save(Path("in/c.json"), snapshot("shop"))
    save(Path("in/d.json"), snapshot("shop", workflows=[]))
    written("in/e.jsonl", lines(1) + line(spend={"totalUsd": "1"}))
    written("in/left-out.jsonl", b"nonsense")
    settle(Path("in"))
    cli("show", "in/a.jsonl", "--skip-bad-lines")  # a cached reading must not hide a fault
    arguments = ("validate", "in", "missing", "--exclude", "left-*")
    outcome = cli(*arguments, "--json", "--since", "2030-01-01")
    expected = [
        ("hub.input-schema", "in/a.jsonl: line 2.executionId is not a string"),
        ("hub.input-schema", "in/a.jsonl: line 14 is not JSON"),
        ("hub.input-schema", "in/a.jsonl: line 15.status"),
        ("hub.input-schema", "in/b\x1b.json: "),
        ("hub.duplicate-application", "shop 1.0.0 is described twice"),
        ("hub.input-schema", "in/e.jsonl: line 2.spend.totalUsd is not a number"),
        ("hub.input-not-found", "missing: "),
    ]
    faults = zip(outcome.result["faults"], expected, strict=True)
    assert [(fault["code"], fault["message"][: len(start)]) for fault, (_, start) in faults] == expected
    assert (outcome.status, outcome.result["isValid"], outcome.result["records"]) == (3, False, 12)
    assert "every line was checked" in outcome.envelope["warnings"][0]
    text = cli(*arguments)
    assert text.status == 3 and "\x1b" not in text.out
    assert text.out.splitlines()[::7] == [
        f"[hub.input-schema] {expected[0][1]}",
        "7 faults · 3 files and 12 sound records read",
    ]


def test_every_bad_line_after_a_run_that_skipped_them_was_cached(cli, monkeypatch):
    monkeypatch.setenv("MESHHUB_CACHE_DIR", "cache")
    settle(written("in.jsonl", lines(2) + line(42) * 3))
    assert cli("show", "in.jsonl", "--skip-bad-lines", "--json").result["inputs"]["skippedLines"] == 3
    assert cli("cache", "info", "--json").result["entries"] > 0
    expected = [f"in.jsonl: line {number}.executionId is not a string" for number in (3, 4, 5)]
    assert [fault["message"] for fault in cli("validate", "in.jsonl", "--json").result["faults"]] == expected
    with_the_cache, _ = validate(["in.jsonl"], Settings(cache=True), None)
    assert [fault.message for fault in with_the_cache.faults] == expected
