import gzip
import json
from urllib.parse import quote

import pytest

from meshhub.common import limits
from tests.report.html.pages import called, chain, fan, ring
from tests.support.places import DEMO
from tests.support.records import at, call, child, origin, record, step


def test_the_api_agrees_with_show(demo, cli):
    shown = cli("show", DEMO, "--json").result
    mesh, blast = demo.get("/api/mesh").json, demo.get("/api/blast-radius").json
    assert mesh.keys() == {"applications", "edges", "declaredEdges"}
    assert [each["name"] for each in mesh["applications"]] == [each["application"] for each in shown["health"]]
    assert (mesh["edges"], mesh["declaredEdges"]) == (shown["edges"]["observed"], shown["edges"]["declared"])
    assert demo.get("/api/radar").json == shown["radar"]
    assert blast.keys() == {"declaredEdges", "problems", "undeclared", "unstableReach", "unchecked"}
    assert blast["unstableReach"] == shown["federation"]["unstableReach"]
    assert [each["message"] for each in blast["problems"]] == [
        each["message"] for each in shown["federation"]["problems"]
    ]


def test_the_demo_shows_where_and_who_its_two_versions_and_its_savings(demo):
    page = demo.get("/").page
    canary = page.one("#canary.storefront").rows()[0]
    assert (canary[0], canary[3]) == ("Failure rate", "worse")
    assert "Who only where version=2.4.0" in page.one("#changes").text
    assert "Where cache hits fell from" in page.one("#changes").text
    assert "where version=2.4.0" in page.one("#causes").rows()[0][0]
    assert any("fewer cache hits" in row[1] for row in page.one("#savings").rows())


def test_an_application_leaves_out_what_it_does_not_have(demo):
    billing = demo.get("/api/applications/billing").json
    assert billing.keys() >= {"name", "versions", "file", "workflows", "channels", "records", "suites"}
    assert billing["versions"] == ["1.9.0", "1.10.0"]
    nothing = {"versions": [], "workflows": [], "channels": [], "suites": []}
    assert demo.get("/api/applications/payments-gateway").json == {"name": "payments-gateway"} | nothing


def test_what_does_not_exist_is_a_404_with_an_error(demo):
    for path in ("/api/applications/nobody", "/api/trees/nothing", "/api/record", "/api/nowhere", "/api/mesh/"):
        answer = demo.get(path)
        assert (answer.status, list(answer.json)) == (404, ["error"])
    assert demo.get("/execution", id="nothing").status == 404


def test_a_browser_gets_a_page_for_a_mistyped_route(demo):
    answer = demo.send(demo.target("/recrods"), headers={"Accept": "text/html"})
    assert (answer.status, answer.page.one("h1").text) == (404, "No such page")
    assert {demo.send(each["href"]).status for each in answer.page.one("main").all("a")} == {200}


def test_a_tree_is_found_by_its_root_and_of_several_the_oldest(serve):
    odd = "a/b c?é%"
    client = serve(*called("z", "b", odd), *called(odd, "c", odd, start=5), record("a", "alone"))
    tree = client.get(f"/api/trees/{quote(odd, safe='')}").json
    assert (tree["applications"], tree["executions"], tree["stubs"]) == (["z", "b"], 2, 0)
    assert tree["root"]["calls"][0]["target"]["executionId"] == f"{odd}-r"
    assert "truncated" not in tree
    assert [client.get(f"/api/trees/{quote(each)}").status for each in (f"{odd}-r", "alone")] == [404, 404]
    assert client.get(f"/api/applications/{quote(odd, safe='')}").json["name"] == odd


def test_every_tree_is_on_one_page_of_the_list(serve):
    client = serve(*(each for n in range(60) for each in called("a", "b", f"e{n}", start=n, seconds=n % 59)))

    def roots(**parameters):
        return [each["id"].rpartition(".")[2] for each in client.get("/trees", **parameters).page.all(".tree")]

    assert roots() + roots(offset=50) == [f"e{n}" for n in range(60)]
    assert (roots(sort="newest", limit=1), roots(sort="duration", limit=1)) == (["e59"], ["e58"])


def test_an_execution_shows_its_steps_calls_errors_tree_and_the_copy_that_counts(serve):
    error = {"code": "step.failed", "message": "outer", "cause": {"code": "limit.budget", "message": "inner"}}
    steps = [step("writer", decision="go", startedAt=at(0), endedAt=at(2)), step("masked", startedAt="[PII]")]
    counted = record("a", "e", seconds=4, status="failed", error=error, steps=steps, note="only in the file \ud83d")
    counted |= {"toolCalls": [call("k", ("b", "r"), tool="ask")], "children": [child("c", steps=[step("helper")])]}
    client = serve(record("a", "e", seconds=None), counted, record("b", "r", origin=origin("a", "e", "k")))
    page = client.get("/execution", id="e").page
    assert [each.text for each in page.one(".errors").all("li")] == [
        "Error step.failed outer",
        "Caused by limit.budget inner",
    ]
    assert [row.text for row in page.one("#tree").all(".d1")] == [
        "model writer 2.0 s $0.00",
        "a child-flow finished in-process child $0.00",
        "model masked $0.00",
        "tool ask",
    ]
    assert "hub/records.jsonl, line 2" in page.text
    assert json.loads(page.one("pre").raw_text) == client.get("/api/record", id="e").json == counted
    assert client.get("/execution", id="r").page.one(".current").text.startswith("b flow")
    assert client.get("/execution", id="c").page.one(".current").text.startswith("a child-flow")


def test_executions_that_share_an_id_are_told_apart_also_in_a_compressed_file(serve, tmp_path):
    records = [record("a", "e", start=1), record("a", "e", tenantId="other", start=2), record("b", "e")]
    (tmp_path / "hub").mkdir()
    (tmp_path / "hub" / "a.jsonl.gz").write_bytes(gzip.compress("\r\n".join(map(json.dumps, records)).encode()))
    client = serve()
    asked = [{"application": "a"}, {"application": "a", "tenant": "other"}, {}]
    assert [client.get("/api/record", id="e", **each).json for each in asked] == records


def test_the_window_is_stated_on_pages_and_in_the_api(serve):
    client = serve(record("a", "early"), record("a", "late", start=60), since=at(30))
    assert client.ids() == ["late"]
    assert client.get("/api/mesh").json["window"] == {"since": at(30)}
    assert all(at(30) in client.get(path).page.one("#window").text for path in ("/", "/records", "/trees"))


@pytest.mark.long
def test_deep_wide_and_many_get_through_with_the_counts_of_the_whole(serve):
    many = [each | {"tenantId": "many"} for each in ring([f"app-{n}" for n in range(500)])]
    client = serve(*chain(2000), fan(50_000), *(each | {"startedAt": at(0.5)} for each in many))
    deep, wide = client.get("/api/trees/e0").json, client.get("/api/trees/wide").json
    assert (deep["truncated"], deep["executions"]) == (True, 2000)
    assert (wide["truncated"], wide["stubs"], len(wide["root"]["calls"])) == (True, 50_000, limits.TREE_NODES - 1)
    assert len(client.get("/api/mesh").json["applications"]) == 504
    text = client.get("/execution", id="wide").text
    assert f"1–{limits.WATERFALL_ROWS:,} of 100,001 rows" in text
    assert "too long for this page" in text
