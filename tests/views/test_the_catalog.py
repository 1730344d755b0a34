"""Every view exists with its promised columns and comments, whatever was loaded and however."""

import pytest

import meshhub
from meshhub.views.catalog import FORMAT_OF_VIEW, public_views
from tests.support.loading import use_blocks_of
from tests.support.places import DEMO, ROOT
from tests.support.records import record
from tests.views.asking import hub_of, rows

VIEWS = public_views()


def test_every_file_is_a_listed_view():
    assert {file.stem for file in (ROOT / "sql").glob("**/views/[!_]*.sql")} == set(VIEWS)


def test_show_tables_lists_the_views_and_nothing_else(tmp_path):
    with hub_of(tmp_path, record("a", "1")) as hub:
        assert rows(hub, "select count(*) from executions join raw_records using (execution_id)") == [(1,)]
        assert rows(hub, "show tables") == [(name,) for name in sorted(VIEWS)]


def test_duckdb_holds_the_comments_of_outlines_and_of_real_views(tmp_path):
    expected = [(view.name, view.comment, *column[::2]) for view in VIEWS.values() for column in view.columns]
    assert all(len(comment) > 5 and comment.endswith(".") for row in expected for comment in row[1::2])
    assert all(view.comment.startswith("One row") for view in VIEWS.values())
    with hub_of(tmp_path) as hub:
        hub.sql("from steps, radar")
        found = rows(
            hub,
            "select view_name, v.comment, column_name, c.comment from duckdb_views() v join duckdb_columns() c"
            " on view_oid = table_oid where v.schema_name = 'main' and not v.internal",
        )
    assert sorted(found) == sorted(expected)


@pytest.mark.parametrize("name", [name for name, view in VIEWS.items() if "_usd" in str(view.columns)])
def test_a_view_with_money_says_what_not_to_add(name):
    assert any(words in VIEWS[name].comment for words in ("never add", "never sum", "twice", "again"))


def test_every_view_exists_empty_for_a_hub_with_no_input(tmp_path, demo):
    with meshhub.load(tmp_path) as hub:
        for name in VIEWS:
            relation = hub.sql(f"from {name}")
            assert len(relation.fetchall()) == (name == "hub_info"), name
            assert relation.description == demo.sql(f"from {name}").description


@pytest.mark.parametrize("name", [name for name, view in VIEWS.items() if view.key and name not in FORMAT_OF_VIEW])
def test_the_key_tells_the_rows_of_the_demo_apart(demo, name):
    keys = rows(demo, f"select {', '.join(VIEWS[name].key)} from {name}")
    assert len(set(keys)) == len(keys)
    assert keys or name == "forecast"  # the demo begins after its month does


def test_no_view_depends_on_the_order_of_files_the_blocks_or_the_cache(demo, monkeypatch):
    use_blocks_of(monkeypatch, 100_000)
    with meshhub.load(*sorted(DEMO.glob("*/"), reverse=True), cache=False, threads=1) as other:
        for name in VIEWS:
            query = f"select columns(lambda c: c != 'file') from {name} order by all"
            assert rows(other, query) == rows(demo, query), name
