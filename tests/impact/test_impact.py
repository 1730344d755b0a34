from tests.support.declared import a2a_import, snapshot
from tests.support.records import at, call, child, origin, record


def calling(name, *producers):
    return snapshot(name, imports=[a2a_import(to, client=to, used_by=[(f"to-{to}", "tool")]) for to in producers])


def paths(result):
    return [(each["hops"], each["path"]) for each in result["reached"]]


def test_declared_and_observed_hops_are_followed_against_the_calls(write, cli):
    folder = write(
        calling("shop", "bank", "post"),
        calling("bank", "vault"),
        calling("kiosk", "shop"),
        record("desk", "d", "triage", toolCalls=[call("k1", ("shop", "s1")), call("k2", ("shop", "s2"))]),
        record("shop", "s3", "refund", toolCalls=[call("k3", ("bank", "b1"), tool="pay")]),
    )
    result = cli("impact", "bank", folder, "--json").result
    assert paths(result) == [(1, ["shop", "bank"]), (2, ["desk", "shop", "bank"]), (2, ["kiosk", "shop", "bank"])]
    assert [each["workflows"] for each in result["reached"]] == [["refund", "to-bank"], ["triage"], ["to-shop"]]
    links = [link for each in result["reached"] for link in each["links"]]
    assert [(link["via"], link.get("calls")) for link in links] == [
        (["declared", "observed"], 1),
        (["observed"], 2),
        (["declared"], None),
    ]
    assert result["undeclared"] == ["post", "vault"]


def test_cycles_end_and_the_shortest_path_is_given(write, cli):
    folder = write(calling("a", "a", "d"), calling("b", "a"), calling("c", "a", "b"), calling("d", "c", "b"))
    assert paths(cli("impact", "a", folder, "--json").result) == [
        (1, ["b", "a"]),
        (1, ["c", "a"]),
        (2, ["d", "b", "a"]),
    ]


def test_a_ring_of_500_applications_is_followed_to_its_end(write, cli):
    ring = [record(f"app{n}", f"e{n}", toolCalls=[call("k", (f"app{(n - 1) % 500}", "x"))]) for n in range(500)]
    outcome = cli("impact", "app0", write(*ring), "--json")
    assert [each["hops"] for each in outcome.result["reached"]] == list(range(1, 500))
    assert outcome.result["reached"][-1]["path"] == [f"app{n}" for n in range(499, -1, -1)]
    assert "app499 → app498 → app497 → (494 more) → app2 → app1 → app0" in outcome.err


def test_entry_requests_are_those_whose_trees_held_it(write, cli):
    twice = [call("b1", ("bank", "b1")), call("b2", ("bank", "not-exported"))]
    folder = write(
        record("desk", "d1", start=1, toolCalls=[call("s1", ("shop", "s1"))]),
        record("shop", "s1", origin=origin("desk", "d1", "s1"), children=[child("c", toolCalls=twice)]),
        record("bank", "b1", origin=origin("shop", "c", "b1")),
        record("desk", "d2", start=2, status="failed", toolCalls=[call("b3", ("bank", "stub"))]),
        record("desk", "d3", start=3, toolCalls=[call("s2", ("shop", "s2"))]),  # reaches the shop and stops there
        record("shop", "s2", origin=origin("desk", "d3", "s2")),
        record("desk", "d4", start=4),
        record("bank", "own", start=5),
        record("bank", "b4", start=6, origin=origin("portal", "p", "k")),
    )
    one = {"application": "bank", "workflow": "flow", "requests": 1, "allRequests": 1, "failed": 0}
    assert cli("impact", "bank", folder, "--json").result["entryRequests"] == [
        one
        | {
            "application": "desk",
            "requests": 2,
            "allRequests": 4,
            "failed": 1,
            "lastStartedAt": at(2),
            "executions": ["d2", "d1"],
        },
        one | {"lastStartedAt": at(5), "executions": ["own"]},
        one | {"calledBy": "portal", "lastStartedAt": at(6), "executions": ["b4"]},
    ]
    for limit, listed in (("0", []), ("1", ["d2"]), ("all", ["d2", "d1"])):
        assert (
            cli("impact", "bank", folder, "--json", "--limit", limit).result["entryRequests"][0]["executions"] == listed
        )


def test_records_that_call_each_other_are_one_request(write, cli):
    folder = write(
        record("a", "a1", origin=origin("b", "b1", "back"), toolCalls=[call("on", ("b", "b1"))]),
        record("b", "b1", start=1, origin=origin("a", "a1", "on"), toolCalls=[call("back", ("a", "a1"))]),
    )
    assert [each["executions"] for each in cli("impact", "b", folder, "--json").result["entryRequests"]] == [["a1"]]


def test_without_records_the_requests_are_unknown(write, cli):
    assert "through it are unknown" in cli("impact", "bank", write(calling("shop", "bank"))).out


def test_a_misspelled_application_is_not_said_to_reach_nobody(write, cli):
    outcome = cli("impact", "banc", write(calling("shop", "bank")), "--json")
    assert (outcome.status, outcome.error["message"]) == (2, "no input names the application banc (did you mean bank?)")
