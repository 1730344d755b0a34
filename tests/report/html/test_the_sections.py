from tests.report.html.pages import called
from tests.support.declared import a2a_export, a2a_import, eval_run, fields, snapshot, workflow
from tests.support.records import at, call, record, step


def views(page):
    return [each.text for each in page.one("nav").all("a")]


def test_an_empty_hub_has_one_view_that_says_so(page_of):
    page = page_of()
    assert views(page) == ["Overview"]
    assert [each.text.endswith(".") for each in page.one("#overview").all(".empty")] == [True]


def test_without_snapshots_it_says_once_that_contracts_were_not_checked(page_of):
    page = page_of(*called("a", "b", "e"))
    assert "Contracts" not in views(page)
    assert "Trees" in views(page)
    assert page.one("main").text.lower().count("contract") == 1
    assert "contracts and drift: no snapshot was read" in page.one(".remarks").text


def test_an_edge_shows_its_calls_failures_p95_workflows_and_tools_and_a_tree_where_it_failed(page_of):
    slow = call("k", ("b", "far"), tool="ask", startedAt=at(0), endedAt=at(4))
    page = page_of(record("a", "slow", "other", toolCalls=[slow]), *called("a", "b", "bad", call_status="timed-out"))
    assert page.one("#edges").rows() == [["a → b", "2", "1 (50.0%)", "4.0 s", "flow other", "ask tool", "Tree"]]
    assert "call timed-out" in page.one(page.one("#edges").all("a")[-1]["href"]).text


def test_a_contract_shows_its_usage_its_problem_and_its_blast_radius(page_of):
    page = page_of(
        snapshot("a", imports=[a2a_import("b", sends=fields())]),
        snapshot("b", exports=[a2a_export(accepts=fields(id={"type": "string"}))]),
        snapshot("c", imports=[a2a_import("absent"), a2a_import("old", client="older")]),
        snapshot("old", contracts=None),
        record("a", "e", toolCalls=[call("k1"), call("k2", status="failed")]),
    )
    broken, dangling, unchecked = page.one("#contracts").rows()
    assert broken[2] == "2 calls, 1 failed last 2026-10-16 09:00"
    assert broken[3].startswith("broken federation.incompatible-schema")
    assert 'field "id" is now required; the sender does not send it' in broken[3]
    assert "Blast radius: flow › tool" in broken[3]
    assert dangling[2].startswith("usage unknown")
    assert dangling[3] == "not checked producer not among the inputs"
    assert unchecked[3].startswith("not checked")
    assert page.one("#undeclared").text == "old : no declared contracts read from hub/3.json"


def test_drift_lists_each_kind(page_of):
    page = page_of(
        snapshot("a", imports=[a2a_import("b", used_by=[("flow", "idle")])]),
        snapshot("b", exports=[a2a_export(), a2a_export("spare", workflow="spare")]),
        *called("a", "c", "e"),
        record("b", "new") | {"application": {"name": "b", "version": "2"}},
        record("a", "changed") | {"workflow": {"name": "flow", "configHash": "other"}},
    )
    assert [row[:3] for row in page.one("#drift").rows()] == [
        ["Undeclared call", "a → c", "flow tool"],
        ["Undescribed version", "b", "2"],
        ["Undescribed configHash", "a", "flow other"],
        ["Unused contract", "a → b", "client"],
        ["Unused export", "b", "spare"],
    ]


def test_the_radar_spells_out_stability_and_evals_and_why_a_step_is_no_candidate(page_of):
    steps = [step("router", "x", "left")] * 29 + [step("router", "x", "right")] + [step("router", "y")] * 30
    page = page_of(record("a", "e1", steps=steps), record("b", "e2", steps=[step()]), eval_run("b", passed=[1]))
    steady, rare = page.one("#radar").rows()
    assert (steady[0], *steady[3:5]) == ("router agent in a › flow", "98.3% over 2 inputs (60 calls)", "no eval")
    assert steady[6].startswith("candidate")
    assert rare[3:5] == ["unknown", "lost"]
    assert rare[6] == "no: 1 call, under 50; no input was seen twice; pass^k lost in suite"


def test_an_applications_view_holds_versions_roles_and_each_workflows_parts(page_of):
    nodes = {"begin": "workflow-start", "writer": "agent", "switch": "router", "save": "action", "sub": "workflow"}
    flow = workflow(nodes=nodes, tools=["plain", ("lookup", "files"), ("list", "files")])
    page = page_of(
        snapshot("a", "1.10.0", workflows=[flow], roles=["approvers"]),
        snapshot("a", "1.9.0"),
        eval_run("a", version="1.2.0"),
        record("a", "e", status="failed", error={"code": "limit.budget"})
        | {"application": {"name": "a", "version": "0.1"}},
    )
    card = page.one("#app.a")
    facts = {term.text: said.text for term, said in zip(card.all("dt"), card.all("dd"), strict=True)}
    expected = {
        "Versions": "1.9.0 1.10.0 0.1 1.2.0",
        "Snapshot": "hub/0.json",
        "Channel roles": "approvers",
        "Error codes": "limit.budget ×1",
        "Agents": "writer",
        "Routers": "switch",
        "Actions": "save",
        "Child workflows": "sub",
        "Tools": "plain lookup list",
        "MCP servers": "files",
    }
    assert facts.items() >= expected.items()
    assert "begin" not in card.text


def test_the_applications_in_trouble_come_first_each_with_its_period(page_of):
    page = page_of(
        record("a", "e1"), record("a", "e2", start=86_400), snapshot("b"), record("c", "e3", status="failed")
    )
    assert [(row[0], row[-1]) for row in page.one("#applications").rows()] == [
        ("! c 100.0% failed", "2026-10-16 09:00 first 2026-10-16 09:00"),
        ("? b 1.0.0 no records", ""),
        ("✓ a 0.0% failed", "2026-10-17 09:00 first 2026-10-16 09:00"),
    ]


def test_an_applications_view_has_its_neighbours_and_its_days_with_a_new_version_marked(page_of):
    def running(version, name, day, **fields):
        return record("b", name, start=day * 86_400, **fields) | {"application": {"name": "b", "version": version}}

    page = page_of(
        *called("a", "b", "in"),
        *called("b", "c", "out", usd=1),
        running("1", "old", 0, seconds=4, usd=2),
        running("2", "new", 2, status="failed"),
        running("2", "newer", 2),
    )
    view = page.one("#app.b")
    assert [side.all("a")[0].text for side in view.all(".side")] == ["a", "c"]
    assert {chart.one("b").text: chart["data-values"] for chart in view.all(".chart")} == {
        "Executions": "3||2",
        "Failure rate": "0.0%||50.0%",
        "p95 duration": "4.0 s||1.0 s",
        "Own spend": "$3.00||$0.00",
    }
    assert [mark["d"].split()[0] for mark in view.all(".chart")[0].all(".version")] == ["M20.0"]  # two days of ten
    assert "2 from 2026-10-18" in view.text


def test_a_candidate_that_always_fails_has_its_caution_wherever_it_is_named(page_of):
    page = page_of(record("a", "e", steps=[step("router", usd=1, error={"code": "broken"})] * 50))
    assert all("failing (50 of 50 calls failed)" in page.one(place).text for place in ("#attention", "#radar"))
    assert "would have saved $49.00" in page.one("#radar").text
    assert "candidate, with caution" in page.one("#app.a").text


def test_a_broken_contract_shows_a_value_that_breaks_it_and_an_unproved_one_is_not_called_compatible(page_of):
    page = page_of(
        snapshot("a", imports=[a2a_import("b", sends={"type": "null"})]),
        snapshot("b", exports=[a2a_export(accepts={"type": "string"})]),
        snapshot("c", imports=[a2a_import("d", sends={"type": "string"})]),
        snapshot("d", exports=[a2a_export(accepts={"type": "string", "minWords": 3})]),
    )
    broken, unproved = page.one("#contracts").all("tbody")[0].all("tr")
    assert broken.one(".message").text == "null"
    assert unproved.one(".tag").text == "not checked"
    assert "a schema could not be compared in full" in page.one("#attention").text
