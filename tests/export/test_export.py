"""An export holds the views, opens on its own, and replaces only what it may."""

import gzip
import json
import os
import shutil
from decimal import Decimal
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
import pytest

import meshhub
from meshhub.export import writing
from meshhub.formats.database.layout import HISTORY_TABLES
from meshhub.views.catalog import public_views
from tests.support.places import DEMO

# No export has `raw_spans`, which holds prompts and answers.
VIEWS = {name: view for name, view in public_views().items() if name != "raw_spans"}
TABLES = sorted({*VIEWS, *HISTORY_TABLES} - {"raw_records"})
FORMAT_1 = Path(__file__).parent / "format-1"
OF_VIEWS = "where schema_name = 'main' and not internal and table_name not like 'history%'"
COLUMNS = f"select table_name, column_name, data_type from duckdb_columns() {OF_VIEWS}"


def test_a_database_holds_every_view_and_needs_no_input(cli, monkeypatch):
    monkeypatch.setattr(writing, "_LARGE_WEIGHT", 0)
    shutil.copytree(DEMO, "hub")
    outcome = cli("export", "hub", "--out", "it's [a]/mesh.duckdb", "--raw-records", "--json")
    assert (outcome.result["formatVersion"], outcome.envelope["created"]) == (1, ["it's [a]/mesh.duckdb"])
    with meshhub.load("hub") as hub:
        expected = {name: hub.sql(f"from {name} order by all").fetchall() for name in VIEWS}
        columns = hub.sql(f"{COLUMNS} and table_name <> 'raw_spans'").fetchall()
    shutil.rmtree("hub")
    Path("it's [a]/mesh.duckdb").rename("moved.duckdb")
    assert os.listdir("it's [a]") == []  # noqa: PTH208
    with duckdb.connect("moved.duckdb", read_only=True) as plain:
        assert {name: plain.sql(f"from {name} order by all").fetchall() for name in VIEWS} == expected
        for view in (each for each in VIEWS.values() if each.key and each.name != "raw_records"):
            keys = plain.table(view.name).to_arrow_table().select(view.key)
            assert keys == keys.sort_by([(column, "ascending") for column in view.key]), view.name
        assert sorted(plain.sql(COLUMNS).fetchall()) == sorted(columns)
        comments = dict(plain.sql(f"select table_name, comment from duckdb_tables() {OF_VIEWS}").fetchall())
        assert comments == {name: view.comment for name, view in VIEWS.items()}
        assert plain.sql(f"{COLUMNS} and comment is null").fetchall() == []
    # The storage version follows the magic bytes, and 64 is the one that DuckDB 1.0 reads.
    assert Path("moved.duckdb").read_bytes()[8:20] == b"DUCK" + (64).to_bytes(8, "little")


def test_a_database_states_what_was_left_out(cli, partly):
    Path("mesh.duckdb").write_text("an earlier one")
    result = cli("export", *partly, "--out", "mesh.duckdb", "--json").result
    assert (result["window"], result["skippedLines"]) == ({"since": "2026-10-17T00:00:00.000Z"}, 1)
    with duckdb.connect("mesh.duckdb") as plain:
        assert plain.sql("show tables").fetchall() == [(name,) for name in TABLES]
        about = "select format_version, epoch(window_since), window_until, skipped_lines, warnings from hub_info"
        assert plain.sql(about).fetchall() == [(1, 1792195200, None, 1, ["skipped 1 bad line: in.jsonl (1)"])]
        assert plain.sql("select file, skipped_lines from files").fetchall() == [("in.jsonl", 1)]
        assert plain.sql("select execution_id from executions").fetchall() == [("2",)]


def test_a_folder_of_parquet_takes_the_place_of_an_earlier_one(cli, partly):
    shutil.copytree(FORMAT_1 / "parquet", "out")
    assert cli("export", *partly, "--out", "out", "--format", "parquet").status == 0
    assert sorted(each.name for each in Path().iterdir()) == ["in.jsonl", "out"]
    assert sorted(file.stem for file in Path("out").iterdir()) == TABLES
    assert pq.read_table("out/executions.parquet")["spend_usd"].to_pylist() == [Decimal("0.5")]
    for file in Path("out").iterdir():
        stated = json.loads(pq.read_metadata(file).metadata[b"meshhub"])
        assert (stated["formatVersion"], stated["skippedLines"], list(stated["window"])) == (1, 1, ["since"])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--out", "in.jsonl"], "in.jsonl is one of the inputs"),
        (["--out", "mine"], "it is a folder"),
        (["--out", "mine", "--format", "parquet"], "it holds files that are not an export"),
        (["--out", "in.jsonl", "--format", "parquet"], "it is a file"),
        (["--out", ".", "--format", "parquet"], "working directory"),
        (["--out", "odd", "--format", "parquet", "odd/hub_info.parquet"], "is one of the inputs"),
        (["--out", "open.duckdb"], "open.duckdb.wal shows unsaved changes"),
        (["--out", "in.jsonl/mesh.duckdb"], "[hub.output-unwritable]"),
        (["--out", "why?/mesh.duckdb"], "question mark"),
        (["--out", "a.parquet"], "add --format parquet"),
        ([], "[usage.missing-argument]"),
    ],
)
def test_refusals_change_no_file(cli, small, arguments, words):
    for name in ("mine/steps.parquet", "odd/hub_info.parquet", "open.duckdb.wal"):
        Path(name).parent.mkdir(exist_ok=True)
        shutil.copy(small, name)
    before = {file: file.is_dir() or file.read_bytes() for file in Path().rglob("*")}
    outcome = cli("export", "in.jsonl", *arguments)
    assert outcome.status == 2 and words in outcome.err
    assert {file: file.is_dir() or file.read_bytes() for file in Path().rglob("*")} == before


def test_format_1_still_opens_and_its_columns_are_all_still_offered(tmp_path):
    file = tmp_path / "mesh.duckdb"
    file.write_bytes(gzip.decompress((FORMAT_1 / "mesh.duckdb.gz").read_bytes()))
    with duckdb.connect(file, read_only=True) as old, meshhub.load(FORMAT_1 / "records.jsonl") as hub:
        promised = set(old.sql(COLUMNS).fetchall())
        assert len({table for table, *_ in promised}) == 26 and promised <= set(hub.sql(COLUMNS).fetchall())
        query = "select from_application, to_application, calls from edges"
        parquet = old.execute(query.replace("edges", "read_parquet(?)"), [str(FORMAT_1 / "parquet" / "edges.parquet")])
        assert parquet.fetchall() == old.sql(query).fetchall() == hub.sql(query).fetchall() == [("shop", "bank", 1)]
        assert old.sql("select format_version from hub_info").fetchall() == [(1,)]
