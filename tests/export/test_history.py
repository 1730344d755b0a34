"""An export is an input: alone it gives what its files gave, and beside others each execution counts once."""

import json
import shutil
from pathlib import Path

import pytest

import meshhub
from tests.export.histories import selected, shown, unpacked, views_of, write_mesh, write_traces
from tests.support.declared import eval_run, save, snapshot
from tests.support.places import DEMO
from tests.ui.serving import serving

EXECUTIONS = "select execution_id, status, spend_usd::double, file, line from executions order by 1"
BOTH_DAYS = [
    ("order", "finished", 0.25, "monday/records.jsonl", 1),
    ("pay", "failed", 0.5, "tuesday/records.jsonl", 1),
    ("slow", "finished", 2, "tuesday/records.jsonl", 2),
]


@pytest.fixture(autouse=True)
def _mesh(_in_its_own_folder):
    write_mesh()


@pytest.mark.parametrize("form", ["duckdb", pytest.param("parquet", marks=pytest.mark.long)])
def test_alone_it_gives_what_its_files_gave(cli, form):
    paths, window = (DEMO, "monday", "tuesday"), ("--since", "2026-10-14")
    cli("export", *paths, "--out", "it's [a]=b", "--format", form)
    expected = shown(cli, *paths, *window) if form == "parquet" else views_of(*paths)
    shutil.rmtree("monday")
    assert (shown(cli, "it's [a]=b", *window) if form == "parquet" else views_of("it's [a]=b")) == expected


def test_beside_newer_files_the_later_copy_counts_and_a_tree_joins(cli, made):
    made("monday.duckdb").rename("h.duckdb")
    assert shown(cli, "h.duckdb", "tuesday") == shown(cli, "monday", "tuesday")
    with meshhub.load("h.duckdb", "monday", "tuesday") as hub:
        assert hub.sql(EXECUTIONS).fetchall() == BOTH_DAYS
        assert (hub.inputs.duplicates, hub.inputs.describe, hub.inputs.eval_runs, hub.warnings) == (3, 3, 1, [])
        children = hub.tree("pay").root.children
        assert [each.execution_id for each in children] == ["z", "a"]
        assert children[0].calls[0].target.execution_id == "pay"


def test_two_exports_join_and_none_is_found_in_a_folder(made):
    Path("kept").mkdir()
    exports = [made(name).rename(f"kept/{name}") for name in ("monday.duckdb", "p")]
    assert selected(EXECUTIONS, *exports) == BOTH_DAYS
    assert selected(EXECUTIONS, "kept") == []


def test_documents_that_were_written_over_since(made):
    made("monday.duckdb").rename("h.duckdb")
    save(Path("monday/evals.json"), eval_run("shop", passed=(3, 3), ended=90))
    save(Path("monday/shop.json"), snapshot("shop"))
    with meshhub.load("h.duckdb", "monday") as hub:
        cases = hub.sql("select file, sum(passed) from eval_cases group by all order by all").fetchall()
        assert cases == [("monday/evals.json", 6), ("monday/evals.json@2026-10-16T09:01:00.000Z", 4)]
        assert hub.declared_edges == []
        assert hub.warnings == ["h.duckdb: its snapshot of shop 1.0.0 gives way to a different one in monday/shop.json"]


def write_span(file, service, span_id, parent="", trace="1", day=0, **attributes):
    start = (1_792_141_200 + day * 86_400) * 10**9
    span = {"traceId": trace * 32, "spanId": span_id * 16, "parentSpanId": parent * 16, "name": service}
    span |= {"startTimeUnixNano": start, "endTimeUnixNano": start + 10**9}
    named = {"service.name": service} | attributes
    resource = {"attributes": [{"key": key, "value": {"stringValue": value}} for key, value in named.items()]}
    with Path(file).open("a") as stream:
        print(json.dumps({"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": [span]}]}]}), file=stream)


@pytest.mark.long
def test_a_span_finds_the_parent_that_comes_a_night_later(cli):
    write_span("early.jsonl", "bank", "b", parent="a")
    write_span("early.jsonl", "bank", "c", parent="d", day=1)
    assert "2 executions" in cli("export", "early.jsonl", "--out", "h.duckdb").out
    write_span("late.jsonl", "shop", "a")
    write_span("late.jsonl", "bank", "d", parent="b")
    cli("export", "h.duckdb", "late.jsonl", "early.jsonl", "--out", "h.duckdb")
    with meshhub.load("h.duckdb") as hub:
        assert [(edge.from_, edge.to, edge.calls) for edge in hub.edges] == [("shop", "bank", 1)]
        assert (hub.inputs.records, hub.warnings) == (2, [])


@pytest.mark.long
def test_what_a_narrowed_export_left_out_is_gone_and_is_said_to_be(cli):
    for trace, day, name in (("1", 0, "prod"), ("2", 2, "prod"), ("3", 2, "test")):
        write_span("spans.jsonl", f"app{trace}", "a", trace=trace, day=day, **{"deployment.environment.name": name})
    cli("export", "spans.jsonl", "--since", "2026-10-17", "--environment", "prod", "--out", "h.duckdb")
    with meshhub.load("h.duckdb") as hub, meshhub.load("h.duckdb", since="2026-10-18") as within:
        assert hub.applications == ["app2"]
        assert hub.warnings == [
            "h.duckdb: was exported with --since, and has no records from before 2026-10-17T00:00:00.000Z",
            "h.duckdb: was exported for the environment prod only",
        ]
        assert within.warnings == hub.warnings[1:]


@pytest.mark.long
def test_an_export_grows_under_the_narrowing_that_made_it_and_under_no_other(cli):
    for night, other in ("1a", "2b"):
        for trace, name in ((night, "prod"), (other, "test")):
            write_span(f"{night}.jsonl", f"app{trace}", "a", trace=trace, **{"deployment.environment.name": name})
        grown = cli("export", "h.duckdb", f"{night}.jsonl", "--environment", "prod", "--out", "h.duckdb")
        assert grown.status == 0 and "warning" not in grown.err
    assert selected("select application from executions order by 1", "h.duckdb") == [("app1",), ("app2",)]
    assert "for good" in cli("export", "h.duckdb", "2.jsonl", "--environment", "test", "--out", "h.duckdb").err


@pytest.mark.long
def test_an_export_for_one_application_holds_no_record_or_snapshot_of_another(cli):
    cli("export", "monday", "tuesday", "--application", "bank", "--out", "h.duckdb")
    with meshhub.load("h.duckdb") as hub:
        assert hub.sql(EXECUTIONS).fetchall() == BOTH_DAYS[1:2]
        assert ({each.name for each in hub.snapshots}, hub.inputs.eval_runs) == ({"bank"}, 0)
        assert hub.warnings == ["h.duckdb: was exported for application bank only"]


def test_whole_records_are_there_if_they_were_kept(cli, made):
    made("monday.duckdb").rename("h.duckdb")
    query = "select execution_id, record ->> 'status' from raw_records order by 1"
    assert selected(query, "h.duckdb", "tuesday") == [each[:2] for each in BOTH_DAYS]
    assert cli("sql", "h.duckdb", "-c", query).err == ""
    assert "3 executions kept without --raw-records" in cli("sql", made("h"), "-c", query).err


def test_the_local_server_shows_an_execution_whole_or_as_far_as_it_was_kept(made):
    line = json.loads(Path("monday/records.jsonl").read_text().splitlines()[0])
    with serving(made("monday.duckdb")) as whole, serving(made("h")) as lean:
        assert whole.get("/api/record", id="order").json == line
        assert [each["executionId"] for each in lean.get("/api/record", id="order").json["children"]] == ["z", "a"]


def test_a_stored_export_gives_what_its_files_give(cli):
    """If this fails after a change to the flat tables, see stored/README.md."""
    assert shown(cli, unpacked("history-1.duckdb")) == shown(cli, "monday", "tuesday")
    of_the_files = views_of("monday", "tuesday", write_traces())
    assert views_of(unpacked("history-2.duckdb")) == of_the_files
    assert views_of(unpacked("history-3.duckdb")) == of_the_files


def test_older_spans_give_what_was_kept_of_them_and_their_files_make_up_for_the_rest(cli):
    old, file = unpacked("history-1-spans.duckdb"), write_traces()
    expected = shown(cli, file)
    expected["causes"][0]["hit"]["users"] = 0  # which that export did not keep
    assert shown(cli, old) == expected
    users = "select distinct user_id from executions"
    assert cli("export", old, "--out", old).status == 0
    assert (selected(users, old), selected(users, old, file)) == ([(None,)], [("user-1",)])


def test_one_of_the_first_release_gives_what_it_can_and_says_what_not(cli):
    old = unpacked("first-release.duckdb")
    with meshhub.load(old) as hub:
        assert hub.sql(EXECUTIONS).fetchall() == BOTH_DAYS
        assert hub.sql("select model, cost_usd::double from model_calls").fetchall() == [("small", 0.25)]
        assert [(edge.from_, edge.to, edge.calls) for edge in hub.edges] == [("shop", "bank", 1), ("shop", "post", 1)]
        assert [(each.application, each.code) for each in hub.causes] == [("bank", "bank.closed")]
        assert [(each.suite, each.cases, each.pass_hat_k) for each in hub.health[-1].suites] == [("suite", 2, 1)]
        assert hub.tree("pay").executions == 4 and sorted(hub.federation.undeclared) == ["bank", "shop"]
        [warning] = hub.warnings
        assert "first release" in warning and all(each in warning for each in ("contracts", "pauses", "order"))
        assert not hub.check().passed


@pytest.mark.long
def test_its_files_make_up_for_what_the_first_release_lacked(cli):
    old = unpacked("first-release.duckdb")
    assert cli("export", old, "monday", "tuesday", "--out", old).status == 0
    assert shown(cli, old) == shown(cli, "monday", "tuesday")
