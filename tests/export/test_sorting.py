"""An export's tables are sorted by their keys, also where a large hub sorts repetitive text as enums."""

import duckdb
import pytest

import meshhub
from meshhub.engine.engine import Engine
from meshhub.export import sorting, writing
from meshhub.export.sorting import Table, sorted_query_with_enums
from meshhub.formats.database.layout import FLAT_TABLES
from meshhub.views.catalog import public_views
from tests.support.places import DEMO, ROOT

NAMES = ["b", "B", "", "a'", "a\0b", "a", "é", "😀", "\uffff", "NULL", "a ", None]


@pytest.mark.parametrize("most_values", [3, 100])
def test_enums_change_no_text_and_no_order(monkeypatch, most_values):
    monkeypatch.setattr(sorting, "_MOST_VALUES", most_values)
    engine = Engine(duckdb.connect)
    rows = [(name, status, None, len(name or "")) for name in NAMES for status in ("up", "down")]
    columns = {"application": "varchar", "status": "varchar", "model": "varchar", "length": "bigint"}
    engine.provide_rows("names", columns, lambda: rows)
    query = sorted_query_with_enums(engine, Table("names", "from given.names", ["application", "status"]))
    with engine.connection() as connection:
        result = connection.sql(query)
        assert [str(each).lower() for each in result.types] == list(columns.values())
        assert result.fetchall() == sorted(rows, key=lambda row: (row[0] is None, row[0] or "", row[1]))
    assert ("names_application" in query, "names_status" in query) == (most_values > len(NAMES), True)


@pytest.mark.parametrize(("threads", "limit"), [(1, "953.6 MiB"), (4, "1.8 GiB")])
def test_each_thread_gets_room_to_sort(threads, limit):
    """With 1 GB for sixteen threads, a large export ran out of memory."""
    with meshhub.load(DEMO, threads=threads) as hub, hub._dataset.engine.connection() as connection:
        if hub._dataset.settings.memory_budget:
            pytest.skip("the container's memory limit is used instead")
        with writing._spilling(hub._dataset, connection):
            assert connection.sql("select current_setting('memory_limit')").fetchall() == [(limit,)]


@pytest.mark.long
def test_a_large_hub_gives_the_same_tables_in_the_order_of_their_keys(cli, monkeypatch):
    inputs = (str(DEMO), str(ROOT / "fixtures/traces"))
    assert cli("export", *inputs, "--out", "small.duckdb").status == 0
    monkeypatch.setattr(writing, "_LARGE_WEIGHT", 0)
    assert cli("export", *inputs, "--out", "large.duckdb").status == 0
    with duckdb.connect("small.duckdb") as small, duckdb.connect("large.duckdb") as large:
        for (name,) in small.sql("show tables").fetchall():
            query = f"from {name} order by all" if name in FLAT_TABLES else f"from {name}"
            written = large.sql(query).to_arrow_table()
            assert written == small.sql(query).to_arrow_table(), name
            if (view := public_views().get(name)) and view.key:
                keys = written.select(view.key)
                assert keys == keys.sort_by([(column, "ascending") for column in view.key]), name
