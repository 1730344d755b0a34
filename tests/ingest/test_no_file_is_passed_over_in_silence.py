"""Whatever may hold records is read or warned of, and every other file is listed."""

import gzip
import io
import json
import zipfile
from pathlib import Path

import pytest

from meshhub.common import limits
from tests.support.declared import eval_run, save, snapshot
from tests.support.records import record

BASELINE = {"kind": "agboss.eval-baseline", "schemaVersion": 1}


def lines(*names):
    return "".join(json.dumps(record("shop", name)) + "\n" for name in names).encode()


def zipped(members, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


@pytest.fixture
def shown(cli):
    """The inputs and the warnings, of a folder with one good record and these files."""

    def show(files):
        Path("hub").mkdir(exist_ok=True)
        for name, content in (files | {"good.jsonl": lines("good")}).items():
            Path("hub", name).write_bytes(content)
        outcome = cli("show", "hub", "--json")
        return outcome.result["inputs"], outcome.envelope["warnings"]

    return show


def test_other_endings_and_letter_cases_are_read(shown):
    plain = {name: lines(name) for name in ("a.ndjson", "B.JSONL", "c.Json")}
    packed = {name: gzip.compress(lines(name)) for name in ("d.json.gz", "E.NDJSON.GZ")}
    inputs, warnings = shown(plain | packed | {"f.json.gz": gzip.compress(json.dumps(snapshot("shop")).encode())})
    assert (inputs["records"], inputs["describe"], "passedOver" in inputs, warnings) == (6, 1, False, [])


def test_a_zip_is_read_member_by_member(shown):
    members = {
        "week/b.jsonl": lines("1", "2"),
        "week\\a.jsonl.gz": gzip.compress(lines("3")),
        "../describe.json": json.dumps(snapshot("shop")),
        "notes.txt": "",
        "__MACOSX/week/._b.jsonl": b"\0\5",
    }
    inputs, warnings = shown({"CI.ZIP": zipped(members)})
    read = [each["file"].removeprefix("hub/CI.ZIP/") for each in inputs["files"]]
    assert read == ["../describe.json", "week/a.jsonl.gz", "week/b.jsonl", "hub/good.jsonl"]
    assert (inputs["records"], len(inputs["passedOver"]), warnings) == (4, 2, [])
    assert [*Path().rglob("describe.json"), *Path().rglob("b.jsonl")] == []


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.ndjson", lines("1", "2") + b"{}\n", "line 3"),
        ("a.json.gz", gzip.compress(lines("1"))[:-9], "a.json.gz"),
        ("a.zip", zipped({"a.jsonl": lines("1")})[:-30], "damaged or cut off"),
        ("a.zip", zipped({"a.jsonl": lines("1")}, zipfile.ZIP_STORED).replace(b"shop", b"shoq"), "damaged"),
        ("a.zip", zipped({"a.jsonl": lines("1") + b"oops\n"}), "a.zip/a.jsonl: line 2"),
        ("a.zip", zipped({"a.jsonl": lines("1")}, zipfile.ZIP_BZIP2), "another method"),
    ],
    ids=["field", "cut gzip", "cut zip", "checksum", "member", "method"],
)
def test_such_a_file_with_a_fault_is_left_out_whole_unless_it_is_named(shown, cli, name, content, words):
    inputs, (warning,) = shown({name: content})
    assert (inputs["records"], words in warning) == (1, True)
    named = cli("show", f"hub/{name}")
    assert (named.status, words in named.err) == (3, True)


@pytest.mark.parametrize(("limit", "value"), [("ZIP_MEMBERS", 1), ("ZIP_FREE_BYTES", 1000)])
def test_a_zip_past_a_limit_is_refused(cli, monkeypatch, limit, value):
    Path("a.zip").write_bytes(zipped({"a.jsonl": lines("1"), "b.jsonl": b"\n" * 1_000_000}))
    assert cli("show", "a.zip").status == 0
    monkeypatch.setattr(limits, limit, value)
    assert cli("show", "a.zip", "--json").error["code"] == "hub.input-limit"


def test_the_rest_is_listed_and_what_may_hold_records_fails_a_strict_gate(shown, cli):
    harmless = {"notes.txt": b"", "a.jsonl.sha256": b"", "baseline.json": json.dumps(BASELINE).encode()}
    inputs, warnings = shown(harmless)
    assert (inputs["passedOver"], warnings) == ([f"hub/{name}" for name in sorted(harmless)], [])
    assert cli("show", "hub/baseline.json").status == 3
    gate = ("check", "hub", "--strict", "--max-failure-rate", "0%")
    assert cli(*gate).status == 0
    doubtful = ["a.7z", "a.jsonl.bz2", "a.jsonl.xz", "a.tar", "a.tar.gz", "a.tgz", "week.jsonl.1"]
    _, warnings = shown(dict.fromkeys(doubtful, b"") | {"z.zip": zipped({"inner.zip": b""})})
    assert [each.split(":")[0] for each in warnings] == [f"hub/{name}" for name in (*doubtful, "z.zip/inner.zip")]
    assert cli(*gate).status == 5


def test_weekly_folders_may_each_hold_the_same_snapshot(cli):
    save(Path("hub/week-1/describe.json"), snapshot("shop"))
    Path("hub/week-2.json").write_text(json.dumps(snapshot("shop"), sort_keys=True))
    assert cli("show", "hub", "--json").result["inputs"]["describe"] == 1
    save(Path("hub/week-3.json"), snapshot("shop", roles=["admin"]))
    assert cli("show", "hub", "--json").error["code"] == "hub.duplicate-application"


@pytest.mark.parametrize("experiment", [{"chaos": {"rate": 0.5, "seed": 1}}, {"profile": "cheap"}])
def test_an_experiment_is_listed_and_is_never_the_latest_run(write, cli, experiment):
    write(eval_run("shop"), eval_run("shop", passed=(0,), ended=999, **experiment))
    result = cli("show", "hub", "--json").result
    assert (result["inputs"]["evalRuns"], result["health"][0]["suites"][0]["file"]) == (2, "hub/000.json")
