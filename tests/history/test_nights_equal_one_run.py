"""However files overlap and whichever came first, a history gives what all of them give in one run."""

import gzip
import random
import re
import shutil
import tarfile
from pathlib import Path

import duckdb
import pytest

from meshhub.history import rows
from tests.export.histories import selected, shown, unpacked, views_of, write_mesh, write_traces
from tests.history.nights import DAY, ids_of, manifest, night, stored_ids
from tests.reference.spans.forests import SETTINGS
from tests.shards import inputs
from tests.shards.cutting import shards_of, whole_weight
from tests.support.declared import save, snapshot, workflow
from tests.support.files import settle
from tests.support.places import ROOT
from tests.support.records import call, export, origin, record

LONG = pytest.mark.long


def dealt_over_nights(chance, kinds, nights):
    """Each night's lines, by kind. They come in any order, so receivers and finished copies are late or early."""
    records, spans = inputs.runs_told_twice(chance, 3) if kinds == "both" else ([], [])
    records += inputs.record_lines(chance, 4 + nights) if kinds != "spans" else []
    spans += inputs.span_lines(chance, 8 + nights) if kinds != "records" else []
    dealt = [{} for _ in range(nights)]
    for kind, lines in (("records", records), ("spans", spans)):
        chance.shuffle(lines)
        for number, own in enumerate(dealt if lines else ()):
            own[kind] = lines[number::nights] + chance.sample(lines, len(lines) // nights // 3)  # and some overlap
    return dealt


@pytest.mark.parametrize(
    ("seed", "kinds", "nights", "shards"),
    [
        (0, "records", 3, 2),
        *(pytest.param(seed, kinds, 30, 8, marks=LONG) for seed, kinds in enumerate(("records", "spans", "both"), 1)),
        pytest.param(4, "records", 30, 1, marks=LONG),
    ],
)
def test_nights_whose_files_are_deleted(cli, ingest, seed, kinds, nights, shards):
    Path("meshhub.toml").write_text(SETTINGS)
    dealt = dealt_over_nights(random.Random(seed), kinds, nights)

    def write(number):
        for kind, lines in dealt[number].items():
            inputs.write_lines(f"files/{number:02}-{kind}.jsonl", lines)

    for number in range(nights):
        write(number)
    expected, expected_show = views_of("files", config="meshhub.toml"), shown(cli, "files", "--config", "meshhub.toml")
    window = ["--since", "2026-10-17T11:00:00Z", "--until", "2026-10-19"]
    expected_window = shown(cli, "files", "--config", "meshhub.toml", *window)
    with shards_of(whole_weight("files") // shards):
        for number in range(nights):
            shutil.rmtree("files")
            write(number)
            if number == nights - 1:
                assert shown(cli, "h", "files") == expected_show  # the last night beside the history
            ingest("files", *(["--config", "meshhub.toml"] if number == 0 else []))
        shutil.rmtree("files")
        assert shown(cli, "h") == expected_show
        assert shown(cli, "h", *window) == expected_window
        found = views_of("h")
    for name, own in expected.items():
        assert found[name] == own, name
    assert len(manifest()["shards"]) > 1 or shards == 1


def shard_names():
    return {each["name"] for each in manifest()["shards"]}


def test_a_night_writes_only_the_shards_that_it_touches_and_a_reader_resolves_none(cli, ingest, resolved):
    export(Path("files/a.jsonl"), record("shop", "early", toolCalls=[call("k", ("bank", "late"))]))
    ingest("files")
    ingest(night(1))
    before = [each["name"] for each in manifest()["shards"]]
    resolved.clear()
    ingest(export(Path("late.jsonl"), record("bank", "late", start=9 * DAY, origin=origin("shop", "early", "k"))))
    assert (shard_names() & set(before), len(shard_names()), len(resolved)) == ({before[1]}, 2, 1)
    resolved.clear()
    assert [each["executions"] for each in shown(cli, "h", "--no-cache")["trees"]] == [2, 2]
    assert resolved == []


def test_a_window_opens_only_the_shards_that_it_needs(cli, ingest):
    for day in (0, 2, 4):
        ingest(night(day))
    first, _, last = manifest()["shards"]
    for shard in (first, last):
        kits = manifest()["derived"]["kits"][shard["name"]].values()
        for file in (
            shard["files"],
            *shard["tables"].values(),
            *(file for each in kits for file in each["relations"].values()),
        ):
            Path("h", file["path"]).unlink()
    found = cli("show", "h", "--since", "2026-10-17", "--until", "2026-10-19", "--html", "page.html", "--json").result
    assert [each["rootExecutionId"] for each in found["trees"]] == ["order-2"]


@pytest.mark.long
def test_many_small_nights_are_joined(ingest, monkeypatch):
    monkeypatch.setattr(rows, "MOST_LIGHT_SHARDS", 2)
    counts = [ingest(night(day)) and len(shard_names()) for day in range(3)]
    assert (counts, stored_ids()) == ([1, 2, 1], ids_of(0, 1, 2))


@pytest.mark.long
def test_a_tie_goes_to_the_copy_taken_first_but_one_from_an_export_yields(cli, ingest):
    def copies(name, *ids):
        return export(Path(f"{name}.jsonl"), *(record("shop", each, workflow=name) for each in ids))

    assert cli("export", copies("exported", "a", "b", "c"), "--out", "old.duckdb").status == 0
    ingest("old.duckdb")
    ingest(copies("z-first", "a"))
    ingest(copies("a-second", "a"))
    query = "select execution_id, workflow, file from executions order by 1"
    assert selected(query, "h", copies("beside", "a", "b")) == [
        ("a", "z-first", "z-first.jsonl"),
        ("b", "beside", "beside.jsonl"),
        ("c", "exported", "exported.jsonl"),
    ]
    assert stored_ids() == ["a", "b", "c"]


@pytest.mark.parametrize("old", ["history-1.duckdb", pytest.param("first-release.duckdb", marks=LONG)])
def test_an_export_moves_over(cli, ingest, old):
    settle(Path(unpacked(old)))
    assert ingest(old)["new"] == 1
    assert shown(cli, "h") == shown(cli, old)
    assert ingest(old)["known"] == 1


@pytest.mark.long
def test_two_histories_and_an_export_count_each_execution_once(cli, ingest):
    ingest(night(0), night(1))
    ingest(night(1), night(2), into="other")
    assert cli("export", night(2), night(3), "--out", "e.duckdb", "--raw-records").status == 0
    query = "select execution_id from executions order by 1"
    assert [each for (each,) in selected(query, "e.duckdb", "h", "other")] == ids_of(0, 1, 2, 3)
    assert selected("select count(*) from raw_records", "e.duckdb", "h") == [(4,)]
    assert (ingest("other")["new"], stored_ids()) == (1, ids_of(0, 1, 2))


@pytest.mark.long
def test_it_is_read_only_where_it_is_named(cli, ingest):
    night(0)
    ingest(".", into="files/h")
    night(1)
    again = ingest(".", "files/h", into="files/h")
    assert (again["new"], again["known"], again["executions"]) == (1, 1, 4)
    Path("files/000.jsonl").unlink()
    found = cli("show", "files", "--json").result["inputs"]
    assert (found["records"], found["passedOver"]) == (2, ["files/h"])


def test_a_different_snapshot_of_a_stored_version_replaces_it(ingest):
    first, second = snapshot("shop"), snapshot("shop", workflows=[workflow("renamed")])
    save(Path("a.json"), first)
    save(Path("b.json"), second)
    save(Path("c.json"), second)
    assert ingest("a.json")["warnings"] == []
    assert ingest("b.json")["warnings"] == ["h: its snapshot of shop 1.0.0 is replaced by a different one in b.json"]
    again = ingest("c.json")
    assert (again["new"], again["known"], again["warnings"]) == (0, 1, [])
    assert selected("select workflow from workflows", "h") == [("renamed",)]


def test_the_stored_sample_gives_what_its_files_give(cli, ingest):
    """Its results were worked out by another release. If this fails after a change of format, see stored/README.md."""
    with tarfile.open(Path(__file__).parent / "stored" / "format-1.tar.gz") as sample:
        sample.extractall(filter="data")
    write_mesh()
    Path("meshhub.toml").write_text('[applications.shop]\nteam = "sales"\n')
    assert views_of("format-1") == views_of("monday", "tuesday", write_traces(), config="meshhub.toml")
    Path("renamed.jsonl.gz").write_bytes(gzip.compress(Path("monday/records.jsonl").read_bytes()))
    grown = ingest("renamed.jsonl.gz", night(3), into="format-1")
    assert (grown["new"], grown["known"], grown["executions"]) == (1, 1, 7)


@pytest.mark.long
def test_the_manuals_ways_to_list_its_executions_without_meshhub(ingest, monkeypatch):
    ingest(night(0), write_traces())
    ingest(night(1))
    expected = sorted(selected("select application, execution_id from executions", "h"))
    snippets = dict(re.findall(r"```(sql|python)\n(.*?)```", (ROOT / "docs/history.md").read_text(), re.DOTALL))
    monkeypatch.chdir("h")
    with duckdb.connect() as alone:
        assert sorted(alone.sql(snippets["sql"]).project("application, execution_id").fetchall()) == expected
    exec(snippets["python"], names := {})
    assert (sorted(names["executions"].select("application", "execution_id").rows()), len(expected)) == (expected, 6)
