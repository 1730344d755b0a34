import pytest

from meshhub.ui.search import bound_of
from tests.report.html.pages import called, failing
from tests.support.files import settle
from tests.support.records import at, child, cost, export, record, step
from tests.ui.serving import serving

DAY = 86_400
FAILURE = {"code": "step.failed", "cause": {"code": "limit.budget", "message": "There is no money left"}}
RECORDS = [
    record(
        "Billing", "late", "Refund", start=20 * DAY, seconds=None, status="paused", threadId="THREAD-É", tenantId="acme"
    ),
    record("orders", "b", "status", seconds=9, usd=1, rootExecutionId="top", status="failed", error=FAILURE),
    record("orders", "a", "50%_off", seconds=2, children=[child("inner", "sub", steps=[step("writer")])])
    | {"spend": {"totalUsd": 5, "trace": [cost("large", 5)]}},
    record("orders", "a", "50%_off", seconds=1),
    *called("front", "back", "ok", start=DAY),
    *called("front", "back", "bad", start=2 * DAY, call_status="failed"),
]
OLDEST_FIRST = ["a", "b", "ok", "ok-r", "bad", "bad-r", "late"]


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with serving(export(tmp_path_factory.mktemp("search") / "a.jsonl", *RECORDS)) as served:
        yield served


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ({}, OLDEST_FIRST),
        (dict.fromkeys(["q", "application", "workflow", "status", "from", "to", "offset", "limit"], ""), OLDEST_FIRST),
        ({"q": "OK-"}, ["ok-r"]),
        ({"q": " ok-r\t\n"}, ["ok-r"]),
        ({"q": "Inner"}, ["a"]),
        ({"tenant": "acme"}, ["late"]),
        ({"tenant": "acm"}, []),
        ({"cause": "limit.budget"}, ["b"]),
        ({"cause": "step.failed"}, []),
        ({"causeApplication": "orders", "causeWorkflow": "status"}, ["b"]),
        ({"cause": "limit.budget", "causeApplication": "front"}, []),
        ({"from": "2026-10-17 09:00", "to": "2026-10-17 09:01"}, ["ok", "ok-r"]),
        ({"from": "2026-10-17T11:00+02:00", "to": "2026-10-17T04:01:00-05:00"}, ["ok", "ok-r"]),
        ({"from": "2026-10-17T09:00:00Z", "to": "2026-10-18T09:00:00Z"}, ["ok", "ok-r"]),
        ({"q": "TOP"}, ["b"]),
        ({"q": "thread-é"}, ["late"]),
        ({"q": "refund"}, ["late"]),
        ({"q": "billing"}, ["late"]),
        ({"q": "%"}, ["a"]),
        ({"q": ".*"}, []),
        ({"q": "' or '1'='1"}, []),
        ({"q": "b\ntop"}, []),
        ({"q": "\x00"}, []),
        ({"application": "orders"}, ["a", "b"]),
        ({"application": "billing"}, []),
        ({"workflow": "status"}, ["b"]),
        ({"workflow": "stat"}, []),
        ({"status": "failed", "application": "orders"}, ["b"]),
        ({"from": "2026-11"}, ["late"]),
        ({"to": "2026-10-17"}, ["a", "b"]),
        ({"from": at(DAY), "to": at(2 * DAY)}, ["ok", "ok-r"]),
        ({"sort": "newest", "limit": 2}, ["late", "bad-r"]),
        ({"sort": "spend", "limit": 3}, ["a", "b", "ok"]),
        ({"sort": "duration"}, ["b", "a", "ok", "ok-r", "bad", "bad-r", "late"]),
        ({"sort": "unheard of"}, OLDEST_FIRST),
        ({"caller": "front", "receiver": "back"}, ["ok", "ok-r", "bad", "bad-r"]),
        ({"caller": "back"}, []),
        ({"receiver": "back", "calls": "failed"}, ["bad", "bad-r"]),
        ({"error": "limit.budget"}, ["b"]),
        ({"tool": "tool"}, ["ok", "bad"]),
        ({"tool": "tool", "toolCalls": "failed"}, ["bad"]),
        ({"message": "NO MONEY"}, ["b"]),
        ({"where": "tenant=acme"}, ["late"]),
        ({"where": "application=orders and workflow != status"}, ["a"]),
        ({"where": "back:caller=front"}, ["ok-r", "bad-r"]),
        ({"model": "large"}, ["a"]),
        ({"requests": "all"}, ["a", "b", "ok", "bad", "late"]),
        ({"requests": "failed"}, ["b"]),
        ({"cause": "limit.budget", "causeExact": 1}, []),  # its cause has a workflow
        ({"rootCause": "cause=limit.budget&causeWorkflow=status&causeExact=1"}, ["b"]),
        ({"step": "writer", "stepWorkflow": "sub"}, ["a"]),
        ({"step": "writer", "stepWorkflow": "50%_off"}, []),
    ],
)
def test_filters_and_orders(client, parameters, expected):
    assert client.ids(**parameters) == expected


@pytest.mark.parametrize(
    ("given", "limit", "offset"),
    [("0", 1, 0), ("2", 2, 2), ("501", 500, 501), ("9" * 5000, 500, 10**15)]
    + [(text, 50, 0) for text in ("-1", "1.5", "many", "²")],
    ids=lambda value: str(value)[:8],
)
def test_limit_and_offset_are_held_or_take_their_defaults(client, given, limit, offset):
    found = client.get("/api/records", limit=given, offset=given).json
    assert (found["total"], found["limit"], found["offset"]) == (7, limit, offset)
    assert [each["executionId"] for each in found["records"]] == OLDEST_FIRST[offset : offset + limit]


def test_a_record_leaves_out_what_it_does_not_have(client):
    (paused,) = client.get("/api/records", q="late").json["records"]
    assert paused.pop("file").endswith("a.jsonl")
    assert paused == {
        "application": "Billing",
        "workflow": "Refund",
        "executionId": "late",
        "rootExecutionId": "late",
        "threadId": "THREAD-É",
        "tenantId": "acme",
        "status": "paused",
        "startedAt": at(20 * DAY),
        "spendUsd": 0,
    }
    assert client.get("/api/records", q="top").json["records"][0]["endedAt"] == at(9)


def test_next_and_previous_keep_the_filters(client):
    def follow(page, relation):
        links = [each["href"] for each in page.all("a") if each.attributes.get("rel") == relation]
        return client.send(links[0]).page if links else None

    first = client.get("/records", caller="front", limit=3).page
    second = follow(first, "next")
    assert [row[0] for row in first.rows() + second.rows()] == ["ok", "ok-r", "bad", "bad-r"]
    assert (follow(first, "prev"), follow(second, "next")) == (None, None)
    assert follow(second, "prev").rows() == first.rows()


def test_a_search_is_not_kept_in_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MESHHUB_CACHE_DIR", str(tmp_path / "cache"))
    settle(path := export(tmp_path / "a.jsonl", *RECORDS))
    for _ in range(2):  # the second start reads the cache
        with serving(path) as served:
            assert served.ids(q="words of a search") == []
    kept = [each.read_bytes() for each in (tmp_path / "cache").rglob("*") if each.is_file()]
    assert kept
    assert not any(b"words of a search" in each for each in kept)


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("2026", "2026-01-01T00:00:00.000Z"),
        ("2026-10", "2026-10-01T00:00:00.000Z"),
        ("2026-10-2", "2026-10-02T00:00:00.000Z"),
        ("2026-1-3 9:00", "2026-01-03T09:00:00.000Z"),
        ("2026-10-13T14", "2026-10-13T14:00:00.000Z"),
        ("2026-10-13 14:00", "2026-10-13T14:00:00.000Z"),
        (" 2026-10-13 14:00:05 utc ", "2026-10-13T14:00:05.000Z"),
        ("2026-10-13t14:00z", "2026-10-13T14:00:00.000Z"),
        ("2026-10-13 14:00 +0200", "2026-10-13T12:00:00.000Z"),
        ("2026-10-13T14:00:00.250 02:00", "2026-10-13T12:00:00.250Z"),
        ("2026-10-13T00:30:00-00:30", "2026-10-13T01:00:00.000Z"),
        ("20261013", "2026-10-13T00:00:00.000Z"),
    ],
)
def test_a_time_is_read_as_people_type_it(typed, read):
    assert bound_of(typed, "from") == read


@pytest.mark.parametrize("typed", ["yesterday", "13/10/2026", "2026-13", "2026-02-30", "UTC", "0001-01-01T00:00+05:00"])
def test_what_is_no_time_gets_a_message_and_keeps_the_form(client, typed):
    answer, page = client.get("/api/records", to=typed), client.get("/records", to=typed, q="ok")
    assert (answer.status, page.status) == (400, 400)
    assert answer.json["error"].startswith(f"to: '{typed}' is not a time such as 2026-10")
    assert page.page.one("#problem").text == answer.json["error"]
    assert {"ok", typed} <= {each.attributes.get("value") for each in page.page.all("input")}


def test_a_condition_that_is_none_gets_a_message(client):
    assert client.get("/records", where="acme").page.one("#problem").text.startswith("where: 'acme' is not KEY=VALUE")


def test_the_page_says_how_it_read_the_times(client):
    page = client.get("/records", **{"from": "2026-10", "to": "2026-10-17T11:00+02:00"}).page
    assert page.one("#period").text == "Started at or after 2026-10-01 00:00:00 and before 2026-10-17 09:00:00 UTC."


def test_a_result_names_its_root_cause_and_an_unpriced_call_is_not_free(serve):
    line = {"caller": "a", "model": "m", "inputTokens": 1, "outputTokens": 1, "costUsd": 0, "costSource": "unpriced"}
    client = serve(*failing("e"), record("x", "new", start=9, spend={"totalUsd": 0, "trace": [line]}))
    rows = client.get("/records").page.one("#records").rows()
    assert [row[3] for row in rows] == ["failed model.unavailable in back", "failed model.unavailable", "finished"]
    assert rows[2][-1] == "unpriced"
    assert "Spend unpriced" in client.get("/execution", id="new").page.text
