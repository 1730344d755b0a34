"""The library as a notebook uses it: lists of paths, a summary, the user's own tables, and typed results."""

from pathlib import Path

import msgspec
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import meshhub
from tests.support.declared import a2a_export, a2a_import, save, snapshot
from tests.support.records import call, export, origin, record

OWNERS = {"application": ["shop", "bank", "gone"], "owner": ["sales", "finance", "nobody"]}
SPEND = "select owner, sum(spend_usd)::double as usd from executions join owners using (application)"


@pytest.fixture
def hub():
    export(Path("in/shop.jsonl"), record("shop", "1", usd=0.25, toolCalls=[call("k", ("bank", "2"))]))
    export(Path("in/bank.jsonl"), record("bank", "2", usd=0.5, status="failed", origin=origin("shop", "1", "k")))
    save(Path("in/shop.json"), snapshot("shop", imports=[a2a_import("bank")]))
    save(Path("in/bank.json"), snapshot("bank", exports=[a2a_export()]))
    with meshhub.load("in", now="2026-10-17") as loaded:
        yield loaded


def test_load_takes_lists_and_what_glob_gives(hub):
    for paths in ([["in/shop.jsonl", Path("in/bank.jsonl")]], [Path("in").glob("*.jsonl")], [("in/shop.jsonl",), "in"]):
        with meshhub.load(*paths) as loaded:
            assert loaded.inputs.records == 2


@pytest.mark.parametrize(
    ("given", "words"), [([], "no path given"), (None, "not a NoneType"), (pd.DataFrame(OWNERS), "not a DataFrame")]
)
def test_what_is_no_path_is_named(given, words):
    with pytest.raises(meshhub.UsageError, match=words):
        meshhub.load(given)


def test_a_hub_shows_its_summary_and_what_was_left_out(hub):
    Path("in/odd.jsonl").write_text(export(Path("odd"), record("\x1b[2J", "3")).read_text() + "oops\n")
    with meshhub.load("in", skip_bad_lines=True, since="2026-10-16") as partly:
        shown = repr(partly)
    assert shown.startswith("hub: 3 applications") and "kept executions 3" in shown and "\x1b" not in shown
    assert "from 2026-10-16" in shown and "skipped 1 bad line" in shown and "\nbank " in shown
    assert repr(partly) == "<closed Hub>"


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table])
def test_a_query_joins_the_users_own_table(hub, frame):
    result = hub.sql(f"{SPEND} group by all order by usd", owners=frame(OWNERS))
    expected = {"owner": ["sales", "finance"], "usd": [0.25, 0.5]}
    assert result.df().to_dict("list") == result.pl().to_dict(as_series=False) == expected
    with_values = hub.sql(f"{SPEND} where owner = ? group by all", ["sales"], owners=frame(OWNERS))
    assert with_values.fetchall() == [("sales", 0.25)]


def test_a_table_belongs_to_the_query_that_it_was_given_to(hub):
    first, second = (hub.sql("from mine", mine=pd.DataFrame({"n": [n]})) for n in (1, 2))
    assert (first.fetchall(), second.fetchall()) == ([(1,)], [(2,)])
    mine = pd.DataFrame({"n": [3]})
    for frames in ({}, {"other": mine}):
        with pytest.raises(meshhub.UsageError, match="mine does not exist"):
            hub.sql("from mine", **frames)


@pytest.mark.parametrize(
    ("frames", "words"), [({"Health": pa.table(OWNERS)}, "already a view"), ({"param": [1]}, "param is a list")]
)
def test_a_table_that_would_be_ignored_is_refused(hub, frames, words):
    with pytest.raises(meshhub.UsageError, match=words):
        hub.sql("from health", **frames)


def as_json(result):
    return msgspec.json.decode(msgspec.json.encode(result))


def test_check_gives_what_the_command_gives(hub, cli):
    assert hub.check().passed
    gate = hub.check(max_failure_rate="50%", max_daily_spend=1)
    failed = [(each.application, each.value, each.limit) for each in gate.findings if each.status == "failed"]
    assert (gate.outcome, failed) == ("failed", [("bank", 1, 0.5)])
    limits = ("--max-failure-rate", "50%", "--max-daily-spend", "1")
    assert as_json(gate) == cli("check", "in", *limits, "--json").result
    with pytest.raises(meshhub.UsageError, match="did you mean max_p95"):
        hub.check(max_p59="1s")
    with pytest.raises(meshhub.UsageError, match="fraction or a percentage"):
        hub.check(max_failure_rate=0.5)


@pytest.mark.parametrize("file", ["next.json", "in/next.json"])
def test_a_candidate_is_never_its_own_baseline(hub, file):
    save(Path(file), snapshot("bank", "2.0.0"))
    with meshhub.load("in") as loaded:
        gate = loaded.check(file)
    assert [each.code for each in gate.findings if each.status == "failed"] == ["federation.missing-target"]


def test_impact_and_diff_give_what_the_commands_give(hub, cli):
    impact = hub.impact("bank")
    assert [each.application for each in impact.reached] == ["shop"] and impact.entry_requests[0].executions == ["1"]
    assert as_json(impact) == cli("impact", "bank", "in", "--json").result
    assert hub.impact("bank", limit=0).entry_requests[0].executions == []
    with meshhub.load("in/bank.json") as old:
        difference = old.diff(hub)
    assert difference.applications.added == ["shop"]
    assert as_json(difference) == cli("diff", "in/bank.json", "in", "--json").result


def test_a_closed_hub_is_not_refreshed(hub):
    hub.close()
    with pytest.raises(meshhub.UsageError, match=r"hub\.closed"):
        hub.refreshed()
