"""Each format keeps values exact, and users' text as text."""

import csv
import io
import json
from decimal import Decimal
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from meshhub.common.errors import UsageError
from meshhub.hub import load
from meshhub.query.formats import pieces

VALUES = """select -5 as n, 0.100::decimal(38, 12) as usd, 100::decimal(9, 2) as whole, -0.5::decimal(1, 1) as bare,
    true as flag, null as nothing, '' as empty, '2026-10-16 11:00:00+02'::timestamptz as t, ['a', null] as list"""
EVIL = "select e'a\\x1b[2J\\n' || chr(155) || chr(8238) || '|<b>' as \"%s\x07\""


@pytest.fixture(scope="module")
def shown(tmp_path_factory):
    with load(tmp_path_factory.mktemp("empty")) as hub:
        yield lambda query, form, tty=False: "".join(pieces(hub.sql(query), form, notes=[], on_terminal=tty))


def test_csv(shown):
    assert shown(VALUES, "csv") == (
        'n,usd,whole,bare,flag,nothing,empty,t,list\n-5,0.1,100,-.5,true,,"",2026-10-16T09:00:00.000Z,"[""a"",null]"\n'
    )


def test_a_formula_stays_text_and_a_negative_number_a_number(shown):
    query = """select '=1+1' as "@x", '+1', '-1', ' =1', e'\\t1', e'a\\r=1', 'a;=1', -1, -1.5::double"""
    text = shown(query, "csv")
    header, row = csv.reader(io.StringIO(text, newline=""))
    assert (header[0], row) == ("'@x", ["'=1+1", "'+1", "'-1", "' =1", "'\t1", "a\r=1", "a;=1", "-1", "-1.5"])
    assert '"a;=1"' in text


def test_json_and_json_lines(shown):
    expected = {"n": -5, "usd": 0.1, "whole": 100, "bare": -0.5, "flag": True, "nothing": None, "empty": ""}
    expected |= {"t": "2026-10-16T09:00:00.000Z", "list": ["a", None]}
    assert json.loads(shown(VALUES, "json")) == [json.loads(shown(VALUES, "jsonl"))] == [expected]


def test_json_is_strict_and_loses_no_digit(shown):
    query = """select 'nan'::double as a, {x: '-inf'::double, s: 'NaN'} as a, 12345678901234567.123456789 as d,
        e'{"k":\\n1}'::json as j, 170141183460469231731687303715884105727 as h"""
    assert shown(query, "jsonl") == (
        '{"a":null,"a_1":{"x":null,"s":"NaN"},"d":12345678901234567.123456789,"j":{"k":1},'
        '"h":170141183460469231731687303715884105727}\n'
    )


def test_every_type_that_duckdb_has_prints(shown):
    query = "select * from test_all_types()"
    assert len(json.loads(shown(query, "json"), parse_constant=pytest.fail, parse_int=str)) == 3
    assert shown(query, "table").endswith("(3 rows)\n")


def test_table_and_markdown(shown):
    query = "from (values ('日本', 1), ('a', 100), (null, null)) t(name, n)"
    assert shown(query, "table") == "name     n\n----  ----\n日本     1\na      100\nNULL  NULL\n(3 rows)\n"
    assert shown(query, "markdown") == "| name | n |\n| --- | ---: |\n| 日本 | 1 |\n| a | 100 |\n|  |  |\n"


def test_a_plan_is_printed_on_its_own_lines(shown):
    assert "\\n" not in (plan := shown("explain select 1", "table")) and plan.count("\n") > 2


@pytest.mark.parametrize(
    ("form", "expected"),
    [("table", "a\n-\n(0 rows)\n"), ("csv", "a\n"), ("json", "[]\n"), ("jsonl", ""), ("markdown", "| a |\n| ---: |\n")],
)
def test_no_rows(shown, form, expected):
    assert shown("select 1 as a where false", form) == expected


@pytest.mark.parametrize("form", ["table", "csv", "json", "jsonl", "markdown"])
def test_no_control_character_reaches_a_terminal(shown, form):
    for query in (EVIL, f"select t as nested from ({EVIL}) t"):
        assert shown(query, form, tty=True).replace("\n", "").isprintable()


def test_data_formats_keep_control_characters(shown):
    text = "a\x1b[2J\n\x9b\u202e|<b>"
    assert (
        json.loads(shown(EVIL, "json")) == list(csv.DictReader(io.StringIO(shown(EVIL, "csv")))) == [{"%s\x07": text}]
    )
    assert r"\|&lt;b&gt;" in shown(EVIL, "markdown")


def test_many_batches_make_one_result(shown):
    assert json.loads(shown("from range(5000) t(n)", "json")) == [{"n": n} for n in range(5000)]
    assert shown("from range(5000) t(n)", "table").splitlines()[2:-1] == [f"{n:4}" for n in range(5000)]
    with pytest.raises(UsageError, match="Conversion Error"):
        shown("select if(range < 300000, '1', 'x')::int from range(300001)", "csv")


def test_the_name_of_the_file_chooses_its_format(cli, small):
    query = 'select sum(duration_ms) as "a""b", sum(spend_usd) as usd from executions'
    for name in ("new/a.CSV", "it's [1].parquet"):
        assert cli("sql", small, "-c", query, "--out", name).status == 0
    assert Path("new/a.CSV").read_text() == '"a""b",usd\n2000,0.75\n'
    (row,) = pq.read_table("it's [1].parquet").to_pylist()
    assert row == {'a"b': 2000, "usd": Decimal("0.75")} and type(row['a"b']) is Decimal
