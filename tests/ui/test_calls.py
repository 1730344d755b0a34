"""Calls as pages of their own: those on an edge, those with no answer, and those whose other end is missing."""

import pytest

from tests.support.records import at, call, child, export, origin, record
from tests.ui.serving import serving

WAITED = {"startedAt": at(60), "endedAt": at(90), "error": {"code": "tool.timeout"}}
RECORDS = [
    record("shop", "early", start=-60),
    record("bank", "early-r", start=-60),
    record("shop", "ok", toolCalls=[call("k1", ("bank", "ok-r"), tool="pay"), call("k0", ("bank", "early-r"))]),
    record("bank", "ok-r", origin=origin("shop", "ok", "k1")),
    record("shop", "twice", start=10, toolCalls=[call(f"k{n}", ("bank", f"r{n}"), status="failed") for n in (2, 3)]),
    record("bank", "r2", start=10, status="failed", error={"code": "bank.down"}, origin=origin("shop", "twice", "k2")),
    record("shop", "no", start=20, toolCalls=[call("k4", ("bank", "r4"), status="failed", refused=True)]),
    record("bank", "r5", start=30, status="failed", origin=origin("shop", "lost", "k5", tool="pay")),
    record(
        "shop",
        "waits",
        start=60,
        toolCalls=[call("k6", tool="pay", status="timed-out", **WAITED), call("k7", tool="sum")],
    ),
    record(
        "shop", "outer", start=70, children=[child("inner", toolCalls=[call("k8", tool="new", status="timed-out")])]
    ),
    record("shop", "late", start=80, toolCalls=[call("k9", tool="pay", status="timed-out")]),
    record("post", "r9", start=80, origin=origin("shop", "late", "k9")),
]


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with serving(export(tmp_path_factory.mktemp("calls") / "a.jsonl", *RECORDS), since=at(-1)) as served:
        yield served


def test_an_edges_failed_calls_are_a_row_each_whichever_ends_have_records(client):
    edge = client.get("/api/mesh").json["edges"][0]
    page = client.get("/calls", caller="shop", receiver="bank", calls="failed").page
    assert (edge["failedCalls"], page.one(".pager").text) == (4, "1–4 of 4 failed calls")
    assert [row[1:5] for row in page.rows()] == [
        ["shop lost", "no record pay", "bank r5", "failed"],
        ["shop no", "refused tool", "bank r4", "never ran"],
        ["shop twice", "failed tool", "bank r2", "failed bank.down"],
        ["shop twice", "failed tool", "bank r3", "no record"],
    ]
    links = [link["href"] for link in page.one("#calls").all("a")]
    assert {client.send(link).status for link in links} == {200}


@pytest.mark.parametrize(
    ("filters", "receivers"),
    [
        ({"calls": "refused"}, ["bank r4"]),
        ({"tool": "pay", "receiver": "bank"}, ["bank r5", "bank ok-r"]),
        ({"calls": "unheard of", "limit": 2, "offset": 1}, ["bank r5", "bank r4"]),
        ({"caller": "shop", "receiver": "post"}, ["post r9"]),
    ],
)
def test_calls_are_filtered_and_paged(client, filters, receivers):
    assert [row[3] for row in client.get("/calls", **filters).page.rows()] == receivers


def test_a_call_that_got_no_answer_is_shown_with_whom_its_tool_calls(client):
    def unmatched(execution_id):
        tree = client.get("/execution", id=execution_id).page.one("#tree")
        assert "none called it" not in tree.text
        return [row for table in tree.all("#unmatched") for row in table.rows()]

    assert unmatched("waits") == [["pay flow", "bank or post", "timed-out no answer: tool.timeout", "30.0 s"]]
    assert unmatched("outer") == [["new child-flow", "not known", "timed-out no answer", "–"]]
    assert unmatched("late") == []  # its receiver names it, so the tree has it


@pytest.mark.parametrize(
    ("execution_id", "why", "other_end"),
    [
        ("r4", "Refused bank refused the call", "no"),
        ("early-r", "Left out bank has its record", "ok"),
        ("r3", "Not here Its record is outside what was asked for, or in none", "twice"),
        (" lost ", "Not here", "r5"),
    ],
)
def test_an_execution_with_no_record_says_who_names_it_and_why_it_is_not_here(client, execution_id, why, other_end):
    answer = client.get("/execution", id=execution_id)
    assert (answer.status, [row[0] for row in answer.page.rows()]) == (200, [other_end])
    assert answer.page.one(".why").text.startswith(why)
    assert "calls name it" in client.get("/records", q=execution_id).page.text
    assert client.get("/api/record", id=execution_id).status == 404


def test_an_id_is_found_with_spaces_around_it_and_an_unknown_one_is_a_404(client):
    assert "inner is an in-process child" in client.get("/execution", id=" inner\n").page.text
    assert client.get("/api/record", id="ok ").json["executionId"] == "ok"
    assert [
        client.get("/execution", **asked).status for asked in ({"id": "x"}, {"id": "r4", "application": "post"})
    ] == [404, 404]
    assert "calls name it" not in client.get("/records", q="ok", status="paused").page.text
