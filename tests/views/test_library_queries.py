"""`Hub.sql` takes any text, builds only what it names, and fails with codes."""

import duckdb
import pytest

import meshhub
from tests.support.places import ROOT
from tests.support.records import record
from tests.views.asking import code_blocks, hub_of, rows


@pytest.fixture
def hub(tmp_path):
    with hub_of(tmp_path, record("a", "1"), record("it's", "2")) as loaded:
        yield loaded


def test_parameters_and_arrow(demo, roots):
    expected = sum(root.application == "billing" for root in roots)
    assert rows(demo, "select count(*) from executions where application = ?", ["billing"]) == [(expected,)]
    relation = demo.sql(
        'select count(*) as n from MAIN."Executions" where application in $names', {"names": ["billing"]}
    )
    assert relation.to_arrow_table().to_pylist() == [{"n": expected}]


def test_a_query_may_hold_any_text(demo):
    text = "from staging.nope join marts.x"
    assert rows(demo, f"select '{text}' -- from parts.y") == [(text,)]


def test_a_query_builds_only_the_views_that_it_names(hub):
    def tables():
        return rows(hub, "select table_name from duckdb_tables() where schema_name = 'marts'")

    assert rows(hub, "select count(*) as calls, 1 as radar from executions") == [(2, 1)]
    assert tables() == []
    hub.sql("from edges")
    assert tables() == [("calls",)]


def test_a_view_that_was_never_named_is_not_read_as_empty(hub):
    for query in ("select count(*) from executions", "from executions where application = 'a'"):
        with pytest.raises(duckdb.Error, match="name executions in the text"):
            hub.sql("select 1").query("one", query).fetchall()
    assert rows(hub, "select count(*) from query_table('exec' || 'utions')") == [(2,)]


def test_a_rollback_takes_no_view_with_it(hub):
    for statement in ("begin", "from health", "rollback"):
        hub.sql(statement)
    assert rows(hub, "select application from health") == [("a",), ("it's",)]


@pytest.mark.parametrize(
    ("query", "code", "words"),
    [
        ("selec 1", "hub.query", "syntax error"),
        ("from execution", "hub.query", 'Did you mean "executions"'),
        ("select 1\0; select 2", "hub.query", "zero byte"),
        ("select '\udcff'", "hub.query", "not UTF-8"),
        (" -- nothing", "usage.missing-argument", "empty"),
    ],
)
def test_a_mistake_has_a_code(demo, query, code, words):
    with pytest.raises(meshhub.UsageError, match=words) as raised:
        demo.sql(query)
    assert raised.value.code == code


def test_no_extension_installs_itself(demo):
    assert rows(demo, "select current_setting('autoinstall_known_extensions')") == [(False,)]


def test_a_closed_hub_says_so(hub):
    hub.close()
    with pytest.raises(meshhub.UsageError, match=r"hub\.closed"):
        hub.sql("select 1")


def test_the_examples_in_the_manual_run(demo, monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    for block in code_blocks("library.md", "python"):
        exec(block, {})
    printed = capsys.readouterr().out
    assert "support-desk → billing" in printed and "Decimal(" in printed and printed.endswith("hub.input-not-found\n")
