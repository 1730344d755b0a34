"""The ways into `meshhub sql`, and its refusals."""

import io
import json
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from meshhub.common import limits
from tests.support.records import export, record

COUNT = "select count(*) as n, 'é' as t\r\nfrom executions; -- the end"


def test_a_query_from_an_option_a_file_or_stdin(cli, small, monkeypatch):
    Path("q.sql").write_bytes(COUNT.encode("utf-8-sig"))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(COUNT.encode()), encoding="ascii"))
    for way in (["-c", COUNT], ["-f", "q.sql"], []):
        outcome = cli("sql", small, *way, "--format", "csv")
        assert (outcome.status, outcome.out, outcome.err) == (0, "n,t\n2,é\n", "")


def test_people_see_every_result_and_programs_the_last(cli, small):
    script = "create temp table t as select 1 as a; from t; insert into t values (2); select sum(a) as Count from t"
    assert cli("sql", small, "-c", script).out == "a\n-\n1\n(1 row)\n\nCount\n-----\n    3\n(1 row)\n"
    assert json.loads(cli("sql", small, "-c", script, "--format", "json").out) == [{"Count": 3}]


def test_a_mistaken_query_gets_duckdbs_message_on_its_own_lines(cli, small):
    outcome = cli("sql", small, "-c", "select 1,\nselec \x1b[2J")
    assert (outcome.status, outcome.out) == (2, "")
    assert outcome.err.startswith("[hub.query] Parser Error: syntax error")
    assert "\nLINE 2: " in outcome.err and "\x1b" not in outcome.err


@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_a_query_that_fails_late_leaves_the_old_file(cli, small, form):
    Path("out").write_text("old")
    query = "select if(range = 300000, error('late'), 1) from range(400000)"
    outcome = cli("sql", small, "-c", query, "--out", "out", "--format", form)
    assert (outcome.status, outcome.err) == (2, "[hub.query] Invalid Input Error: late\n")
    assert {file.name for file in Path().iterdir()} == {"in.jsonl", "out"} and Path("out").read_text() == "old"


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["-c", "select 1", "-f", "q.sql"], 2, "give one -c or one -f"),
        (["-c", "select 1", "--format", "parquet"], 2, "--out needs the name of a file"),
        (["-c", "select 1", "--format", "xml"], 2, "[usage.option-value]"),
        (["-c", ""], 2, "the query is empty"),
        (["-c", "set threads = 1", "--out", "x.csv"], 2, "gives no result"),
        (["-c", "select 1", "--out", "link"], 2, "link is one of the inputs"),
        (["-f", "q.sql", "--out", "q.sql"], 2, "q.sql is one of the inputs"),
        (["-c", "select 1", "--out", "q.sql/x.csv"], 2, "[hub.output-unwritable] cannot write q.sql/x.csv"),
        (["-f", "none.sql"], 3, "[hub.input-not-found] none.sql"),
        (["-f", "."], 3, "[hub.input-unreadable] .: cannot be read: Is a directory"),
        (["-f", "wide.sql"], 3, "wide.sql: cannot be read: it is not UTF-8"),
        (["-f", "long.sql"], 3, "[hub.input-limit] long.sql"),
    ],
)
def test_refusals_are_one_line_and_change_no_file(cli, small, monkeypatch, arguments, status, words):
    monkeypatch.setattr(limits, "QUERY_BYTES", 100)
    Path("link").symlink_to(small)
    Path("q.sql").write_text("select 1")
    Path("wide.sql").write_text("select 1", "utf-16")
    Path("long.sql").write_text("select 1".ljust(101))
    before = {file: file.read_bytes() for file in Path().iterdir()}
    outcome = cli("sql", small, *arguments)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (status, "", 1) and words in outcome.err
    assert {file: file.read_bytes() for file in Path().iterdir()} == before


@pytest.mark.parametrize("form", ["table", "markdown", "csv", "json", "jsonl", "parquet"])
def test_the_window_and_the_skipped_lines_are_stated(cli, partly, form):
    export(Path("old.jsonl"), record("shop", "3", start=86_400, usd=7))
    query = "select sum(spend_usd) as usd from executions"
    outcome = cli("sql", *partly, "old.jsonl", "--exclude", "old.*", "-c", query, "--format", form, "--out", "out")
    assert "skipped 1 bad line: in.jsonl (1)" in outcome.err and "from 2026-10-17T00:00:00.000Z" in outcome.err
    if form == "parquet":
        assert pq.read_table("out").to_pylist() == [{"usd": 0.5}]
        stated = json.loads(pq.read_metadata("out").metadata[b"meshhub"])
        assert (stated["window"], stated["skippedLinesByFile"]) == (
            {"since": "2026-10-17T00:00:00.000Z"},
            {"in.jsonl": 1},
        )
    else:
        text = Path("out").read_text()
        assert "0.5" in text
        is_stated = (
            "Only executions that started from 2026-10-17" in text and "Skipped 1 bad line: in.jsonl (1)." in text
        )
        assert is_stated == (form in ("table", "markdown"))


@pytest.mark.parametrize(
    ("arguments", "content"),
    [
        (["x.TSV"], 'a\tb\n1\t"x\ty"\n'),
        (["x.ndjson"], '{"a":1,"b":"x\\ty"}\n'),
        (["x.json", "--format", "csv"], 'a,b\n1,"x\ty"\n'),
        (["x.xlsx", "--format", "csv"], 'a,b\n1,"x\ty"\n'),
        (["x.txt"], "a  b\n-  ----\n1  x\\ty\n(1 row)\n"),
    ],
)
def test_the_name_of_the_output_chooses_a_format_unless_one_is_asked_for(cli, small, arguments, content):
    assert cli("sql", small, "-c", "select 1 as a, 'x\ty' as b", "--out", *arguments).status == 0
    assert Path(arguments[0]).read_text() == content


@pytest.mark.parametrize("name", ["x.xlsx", "x.csv.gz", "x.duckdb", "x.html"])
def test_a_name_that_promises_another_format_is_refused(cli, small, name):
    outcome = cli("sql", small, "-c", "select 1", "--out", name)
    assert outcome.status == 2 and "does not write" in outcome.err and not Path(name).exists()
