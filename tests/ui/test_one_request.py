"""A request of spans as one waterfall across its services, and what its rows open to."""

import json

import pytest

from meshhub.common import limits
from tests.report.html.pages import chain, parse
from tests.report.html.test_the_trees import outline
from tests.support.records import call, origin, record
from tests.support.spans import CLIENT, SERVER, agent, chat, execution_id, span, tool, trace, trace_id, traces_file
from tests.ui.serving import serving

TALK = {
    "gen_ai.input.messages": json.dumps([{"role": "user", "parts": [{"type": "text", "content": "Where is <b>it?"}]}]),
    "gen_ai.output.messages": json.dumps([{"role": "assistant", "parts": [{"type": "text", "content": "Shipped."}]}]),
}
QUERY = {"db.system.name": "postgresql", "db.namespace": "orders"}
DESK = trace(
    "desk",
    span(1, None, {"plan": "gold"}, name="POST /ask", kind=SERVER, at=(0, 20)),
    span(2, 1, name="GET /users/4711?mail=a@b.example", at=(0, 0.1)),
    span(3, 1, agent("clerk"), at=(0.1, 20)),
    span(4, 3, chat(model="big") | {"error.type": "RateLimit"}, at=(0.1, 1), error="slow down"),
    span(5, 3, chat(1200, 30, model="big", cost=0.5) | TALK, at=(1, 3)),
    span(6, 3, tool("ask_billing"), at=(3, 20)),
    span(7, 1, name="POST", kind=CLIENT, at=(3, 20)),  # beside its tool, as some frameworks write it
    span(8, 7, name="POST /bill", kind=SERVER, at=(7, 20), service="billing"),
    span(9, 8, QUERY, name="SELECT", kind=CLIENT, at=(7, 15.5), service="billing"),
    span(10, 8, name="render", at=(15.5, 20), service="billing"),
    span(11, 8, name="heartbeat", at=(7, 15), service="billing"),
)


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return traces_file(tmp_path_factory.mktemp("request") / "spans.jsonl", DESK)


@pytest.fixture(scope="module")
def client(file):
    with serving(file) as served:
        yield served


def test_every_service_is_in_one_waterfall_with_plumbing_folded_unless_it_explains_the_time(client):
    page = client.get("/execution", id=execution_id("desk", 8)).page
    assert outline(page) == [
        "desk clerk finished 20.0 s $0.5000",
        "  agent clerk 19.9 s",
        "    model big 900 ms RateLimit slow down",
        "    model big 2.0 s 1,200 → 30 $0.5000",
        "    tool ask_billing 17.0 s",
        "      wait before billing began the network or a queue 4.0 s",
        "      billing POST /bill finished 13.0 s $0.00",
        "        db orders SELECT 8.5 s",
        "        span render 4.5 s",
    ]
    assert [row.one(".opens").text[:9] for row in page.all(".plumbing")] == ["GET /user", "POST", "heartbeat"]
    assert page.one(".current").one("b").text == "billing"
    assert "Longest: orders 8.5 s, render 4.5 s, before billing began 4.0 s" in page.one("#tree").text


def test_the_critical_path_covers_the_request_once(client):
    rows = client.get("/execution", id=trace_id("desk")).page.all(".critical")
    bars = sorted((float(bar["x"][:-1]), float(bar["width"][:-1])) for row in rows for bar in row.all(".on"))
    assert [start for start, _ in bars] == pytest.approx([0, *(start + width for start, width in bars[:-1])])
    assert sum(width for _, width in bars) == pytest.approx(100)


@pytest.mark.parametrize("form", ["{}", " traceparent: 00-{}-00f067aa0ba902b7-01 "])
def test_a_traces_id_finds_its_request_as_one_row(client, form):
    typed = form.format(trace_id("desk").upper())
    assert [row[0] for row in client.get("/records", q=typed).page.rows()] == [execution_id("desk", 1)]
    assert client.ids(q=typed) == [execution_id("desk", 1), execution_id("desk", 8)]


def test_a_row_opens_to_its_prompt_its_answer_and_its_attributes(client):
    rows = client.get("/execution", id=f"00-{trace_id('desk')}-{'a' * 16}-01").page.all(".row")
    opened = [client.send(link["href"]).page.one(".about-row") for row in rows for link in row.all(".opens")]
    assert len(opened) == len(DESK)
    (talk,) = (each for each in opened if each.all(".said"))
    assert [each.text for each in talk.all("li")] == ["user Where is <b>it?", "assistant Shipped."]
    assert "gen_ai.usage.input_tokens 1200" in talk.text
    assert [client.get("/row", id=trace_id("desk"), part=part).status for part in ("f" * 16, "step.9", "x")] == [
        404
    ] * 3


ASKED = {"role": "user", "content": "Hello"}


@pytest.mark.parametrize(
    "attributes",
    [
        {"llm.input_messages.0.message.role": "user", "llm.input_messages.0.message.content": "Hello"},
        {"gen_ai.prompt.0.role": "user", "gen_ai.prompt.0.content": "Hello"},
        {"mlflow.spanInputs": json.dumps({"model": "big", "messages": [ASKED]})},
    ],
)
@pytest.mark.long
def test_a_prompt_is_read_as_its_writer_gives_it_also_from_the_span_around_the_call(tmp_path, attributes):
    spans = span(1), span(2, 1, chat() | attributes), span(3, 2, chat(5))
    with serving(traces_file(tmp_path / "a.jsonl", trace("desk", *spans))) as served:
        assert served.get("/row", id=trace_id("desk"), part=f"{3:016x}").page.one("main").one("li").text == "user Hello"


@pytest.mark.long
def test_from_an_export_a_row_opens_to_what_was_kept(cli, file, tmp_path):
    assert cli("export", file, "--out", "kept.duckdb").status == 0
    with serving(tmp_path / "kept.duckdb") as served:
        links = served.get("/execution", id=trace_id("desk")).page.all(".opens")
        text = " ".join(served.send(link["href"]).page.one(".about-row").text for link in links)
    assert ("plan gold" in text, "Shipped" in text, "only in the file" in text) == (True, False, True)


def test_the_static_page_has_the_same_rows_and_what_may_be_personal_only_with_messages(cli, file, tmp_path):
    def shown(*options):
        cli("show", file, "--html", "page.html", *options)
        return (tmp_path / "page.html").read_text("utf-8")

    private = ("slow down", "gold", "4711", "a@b.example")
    plain, told = shown(), shown("--messages")
    assert "        db orders SELECT 8.5 s" in outline(parse(plain).one("#trees"))
    assert [(each in plain, each in told) for each in private] == [(False, True)] * len(private)
    assert "Shipped." not in told


def test_a_records_call_opens_to_its_input_and_output(serve):
    client = serve(record("a", "e", toolCalls=[call("k", tool="pay", input="ten euros", output={"paid": True})]))
    link = client.get("/execution", id="e").page.one(".tool").one(".opens")
    assert [each.text for each in client.send(link["href"]).page.one(".said").all("li")] == [
        "ten euros",
        '{ "paid": true }',
    ]


def test_the_asked_execution_is_on_its_page_however_far_down_and_the_other_rows_are_a_page_away(serve, monkeypatch):
    monkeypatch.setattr(limits, "WATERFALL_ROWS", 500)
    client = serve(*chain(600))
    page = client.get("/execution", id="e590").page
    assert page.one(".current").one(".who")["title"] == "e590"
    assert page.all(".pager")[0].text == "1,001–1,199 of 1,199 rows Previous"
    earlier = client.send(page.all(".pager")[0].one("a")["href"]).page
    assert earlier.all(".pager")[0].text.startswith("501–1,000 of")


def test_called_by_leads_to_the_caller_in_the_same_tenant(serve):
    callers = [
        record("a", "e", start=start, tenantId=tenant, toolCalls=[call(tenant, ("b", "r"))])
        for start, tenant in enumerate(("older", "own"))
    ]
    client = serve(*callers, record("b", "r", tenantId="own", origin=origin("a", "e", "own")))
    link = client.get("/execution", id="r").page.one("#record").one(".id")
    assert "Tenant own" in client.send(link["href"]).page.one("#record").text
