"""One mesh gives the same answers as records, as spans or as some of each."""

import html
import json

import duckdb
import pytest

import meshhub
from benchmarks.traces.__main__ import main as generate
from tests.support.loading import asked
from tests.support.places import DEMO, ROOT
from tests.support.records import call, cost, error, export, record
from tests.support.spans import CLIENT, agent, chat, execution_id, span, tool, trace, traces_file
from tests.ui.serving import serving

TRACES = ROOT / "fixtures" / "traces"
_HEALTH = ("executions", "failed", "failure_rate", "p50_duration_ms", "p95_duration_ms", "own_spend_usd")
_TOKENS = """
    select application, tenant_id, workflow, caller, model, count(*),
        sum(input_tokens), sum(output_tokens), sum(cache_read_tokens), sum(cost_usd)
    from model_calls group by all order by all
"""


def answers(folder):
    """A code from spans is the last dotted part of a record's."""
    with meshhub.load(folder, cache=False) as hub:
        return {
            "edges": hub.edges,
            "health": {each.application: [getattr(each.records, name) for name in _HEALTH] for each in hub.health},
            "causes": sorted(
                (each.application, each.code.split(".")[-1], each.component, each.requests, each.executions)
                for each in hub.causes
            ),
            "tokens": hub.sql(_TOKENS).fetchall(),
        }


def test_the_generators_spans_and_records_agree(tmp_path):
    generate([str(tmp_path / "spans"), "--size", "3MB", "--records", str(tmp_path / "records")])
    of_records = answers(tmp_path / "records")
    assert any(edge.failed_calls for edge in of_records["edges"]) and len(of_records["causes"]) > 5
    assert answers(tmp_path / "spans") == of_records


def test_the_demo_is_what_the_generator_writes(tmp_path):
    generate([str(tmp_path), "--demo"])
    written, kept = (
        {file.parent.name: file.read_bytes() for file in each.glob("*/*.jsonl")} for each in (tmp_path, TRACES)
    )
    assert written.keys() == kept.keys() and [name for name in kept if written[name] != kept[name]] == []


def test_a_traced_service_between_two_that_have_records_is_no_hole(tmp_path):
    spans = trace(
        "desk",
        span(1, None, agent("seller") | {"agboss.run.id": "near"}),
        span(2, 1, chat(100) | {"operation.cost": 9.0}),
        span(3, 1, tool("ask")),
        span(4, 3, kind=CLIENT),
        span(5, 4, service="graph", error=""),
        span(6, 5, chat(7) | {"operation.cost": 0.25}, service="graph"),
        span(7, 5, tool("bill"), service="graph", error=""),
        span(8, 7, {"agboss.run.id": "far"}, service="billing", error=""),
    )
    spend = {"totalUsd": 1, "trace": [cost("model", 1, tokens=100)]}
    near = record("desk", "near", spend=spend, toolCalls=[call("key", tool="ask")])
    export(
        tmp_path / "records.jsonl", near, record("billing", "far", usd=2, status="failed", error=error("limit.budget"))
    )
    with meshhub.load("records.jsonl", traces_file("spans.jsonl", spans)) as hub:
        edges = [(each.from_, each.to, each.calls, each.tools) for each in hub.edges]
        assert edges == [("desk", "graph", 1, ["ask"]), ("graph", "billing", 1, ["bill"])]
        assert (hub.inputs.records, hub.spend.total_usd) == (3, 3.25)
        assert [(each.application, each.code, each.executions) for each in hub.causes] == [
            ("billing", "limit.budget", 2)
        ]
        middle = hub.tree("far").root.calls[0].target
        assert (middle.execution_id, middle.tenant_id) == (execution_id("desk", 5), "tenant")
        assert middle.calls[0].target.execution_id == "far"
        reasons = "select execution_id, not_counted_as from spans where not_counted_as is not null"
        assert hub.sql(reasons).fetchall() == [("near", "record")]


def test_a_version_is_drift_only_for_a_service_that_has_snapshots():
    traces = (trace(name, span(1), resource={"service.version": "99.0"}) for name in ("catalog", "newcomer"))
    drift = asked("drift", DEMO / "catalog", traces_file("spans.jsonl", *traces))
    assert [(each["application"], each["version"]) for each in drift["undescribedVersions"]] == [("catalog", "99.0")]


def test_the_ui_shows_an_execution_that_has_no_line():
    with serving(TRACES) as client:
        found = client.get("/api/records", status="failed").json["records"][0]
        rebuilt = client.get("/api/record", id=found["executionId"]).json
        assert (rebuilt["status"], rebuilt["error"]["code"]) == ("failed", found["errorCode"])
        assert rebuilt["spend"]["totalUsd"] == pytest.approx(
            sum(step["spend"]["totalUsd"] for step in rebuilt["steps"])
        )
        page = client.get("/execution", id=found["executionId"])
        assert page.status == 200 and rebuilt["error"]["message"] in html.unescape(page.text)


def test_a_trace_may_be_very_wide_or_very_deep(cli):
    deep = (span(number, number - 1, chat(5)) for number in range(1, 5001))
    wide = (span(number, 1, chat(5), scope=f"scope-{number % 2}") for number in range(2, 4002))
    file = traces_file("spans.jsonl", trace("deep", *deep), trace("wide", span(1), *wide))
    result = cli("sql", "-c", "select application, model_calls from executions order by 1", file, "--format", "csv")
    assert result.out.split() == ["application,model_calls", "deep,1", "wide,2000"]


def test_the_gate_tests_limits_and_says_once_that_there_are_no_contracts(cli):
    outcome = cli("check", TRACES, "--max-failure-rate", "100%")
    assert outcome.status == 0
    assert outcome.out.count("UNCHECKED") == outcome.out.count("traces have no contracts") == 1


@pytest.mark.long
def test_an_export_holds_every_span(cli):
    assert cli("export", TRACES, "--out", "mesh.duckdb").status == 0
    sent = [
        fields
        for file in TRACES.glob("*/*.jsonl")
        for line in file.read_text().splitlines()
        for scope in json.loads(line)["resourceSpans"][0]["scopeSpans"]
        for fields in scope["spans"]
    ]
    with duckdb.connect("mesh.duckdb") as database:
        counted = database.sql("select count(*), sum(input_tokens) filter (is_counted) from spans").fetchall()
        assert counted == database.sql(f"select {len(sent)}, sum(input_tokens) from model_calls").fetchall()


@pytest.mark.parametrize("length", [30, 32, 49])
def test_tree_takes_the_start_of_a_traces_id_or_all_of_an_executions(cli, length):
    file = traces_file("spans.jsonl", trace("desk", span(2), span(1, 2, service="stock")))
    root = cli("tree", execution_id("desk", 1)[:length], file, "--json").result["root"]
    assert root["executionId"] == execution_id("desk", 2)
