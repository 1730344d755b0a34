"""A page opens on what its inputs can tell, and says nothing of what they lack."""

import json

import pytest

from tests.report.html.pages import parse
from tests.report.html.test_the_sections import views
from tests.report.html.test_the_trees import outline
from tests.support.records import call, record
from tests.support.spans import CLIENT, agent, chat, span, tool, trace, traces_file

DAY = 86_400
AGENT = [
    span(1, None, agent("helper"), at=(0, 4)),
    span(2, 1, chat(100, 10, cost=0.5), at=(0, 3)),
    span(3, 1, tool("look_up"), at=(3, 4)),
    span(4, 1, {"server.address": "sessions.example"}, name="POST", kind=CLIENT, at=(0, 0.001)),
]


@pytest.fixture
def page_of_traces(cli, tmp_path):
    def show(*traces):
        traces_file(tmp_path / "spans.jsonl", *traces)
        assert cli("show", ".", "--html", "page.html").status == 0
        return parse((tmp_path / "page.html").read_text("utf-8"))

    return show


def test_one_service_opens_on_what_it_did_how_long_it_took_and_what_it_cost(page_of_traces):
    page = page_of_traces(trace("solo", *AGENT))
    overview = page.one("#overview")
    assert views(page) == ["Overview", "Applications", "Dependencies", "Requests", "Spend"]
    assert [each.text for each in overview.one(".totals").all("b")] == ["1", "4.0 s", "$0.5000", "100 in"]
    assert outline(overview) == [
        "solo helper finished 4.0 s $0.5000",
        "  model house-model 3.0 s 100 → 10 $0.5000",
        "  tool look_up 1.0 s",
    ]
    assert (page.all(".map"), page.all(".empty"), page.all(".chart")) == ([], [], [])
    assert len(page.all(".tree")) == 1


def test_a_mesh_of_traces_has_its_dependencies_on_the_map_and_no_word_of_agboss(page_of_traces):
    query = {"db.system.name": "postgresql", "db.namespace": "orders"}
    queries = [span(n, 5, query, kind=CLIENT, service="stock", error="down") for n in (6, 7, 8)]
    page = page_of_traces(trace("desk", *AGENT, span(5, 3, service="stock"), *queries))
    text = page.one("main").text.lower()
    assert [word for word in ("snapshot", "pass^k", "eval", "unmatched", "contract", "record") if word in text] == []
    (failing,) = (each for each in page.all(".map")[0].all(".used") if "failing" in each.classes)
    assert page.one(failing["href"]).text.startswith("orders database stock 3 3 (100.0%)")
    assert page.one("#spend.tokens").rows() == [["desk", "1", "100", "10"]]


def test_a_tool_list_describes_its_application(page_of_traces, tmp_path):
    read_only = {"description": "Finds an order. At length.", "annotations": {"readOnlyHint": True}}
    listed = {"tools": [{"name": "find", "inputSchema": {"type": "object"}} | read_only]}
    (tmp_path / "crm@1.4.0.json").write_text(json.dumps(listed))
    page = page_of_traces(trace("desk", *AGENT))
    assert page.all(".map")[0].all(".words")[0].text == "1 tool"
    assert "MCP tools, version 1.4.0 find read-only Finds an order. callers: none seen" in page.one("#app.crm").text


def test_an_outlier_does_not_flatten_the_change_that_a_chart_is_about(page_of):
    usual = [record("a", f"e{n}", start=n * 3600, seconds=2 if n < 240 else 6) for n in range(480)]
    page = page_of(*usual, record("a", "stuck", start=22 * DAY, seconds=7200), options=["--trees", 0])
    chart = page.one("#change.a.p95DurationMs.2026-10-26").one(".chart")
    assert chart.one(".plot").one("span").text == "6 s · ▲ is higher"
    assert chart["data-values"].endswith("2.0 h")
    assert chart.one(".levels")["d"].startswith("M0 67H")  # 2 s of 6, from the top


def test_a_change_in_a_dependency_has_no_figure_by_day_and_shows_its_two_sides(page_of):
    calls = [call("k", tool="search", status="failed" if n >= 200 else "succeeded") for n in range(400)]
    records = (record("a", f"e{n}", start=n * 3600, toolCalls=[made]) for n, made in enumerate(calls))
    card = page_of(*records, options=["--trees", 0]).one("#changes").one(".incident")
    assert (card.one(".sides").text, card.all(".chart")) == ("Before 0.0% After 100.0%", [])


def test_a_steady_dollar_a_day_is_forecast_for_the_whole_month(page_of):
    page = page_of(*(record("a", f"e{day}", start=day * DAY, usd=1) for day in range(-45, 1)), options=["--trees", 0])
    assert page.one("#forecast").one("span").text == "Forecast for 2026-10"
    assert float(page.one("#forecast").one("b").text[1:]) == pytest.approx(31, abs=1)
