from tests.report.html.pages import called
from tests.support.declared import a2a_export, a2a_import, eval_run, fields, snapshot, workflow
from tests.support.records import at, call, record, step

DAY = 86_400


def costing(*lines):
    """Of (model, dollars, cost source)."""
    trace = [
        {"caller": "agent", "model": model, "inputTokens": 10, "outputTokens": 1, "costUsd": usd, "costSource": source}
        for model, usd, source in lines
    ]
    return {"totalUsd": sum(line["costUsd"] for line in trace), "trace": trace}


def test_every_section_of_an_empty_hub_has_a_sentence(page_of):
    sections = {each["id"]: each for each in page_of().all("section")}
    assert sections.keys() >= {"attention", "mesh", "edges", "contracts", "drift", "trees", "radar", "applications"}
    del sections["inputs"]  # the empty export is one
    assert all(each.all(".empty")[0].text.endswith(".") for each in sections.values())


def test_an_edge_shows_its_calls_failures_p95_workflows_and_tools_and_a_tree_where_it_failed(page_of):
    slow = call("k", ("b", "far"), tool="ask", startedAt=at(0), endedAt=at(4))
    page = page_of(record("a", "slow", "other", toolCalls=[slow]), *called("a", "b", "bad", call_status="timed-out"))
    assert page.one("#edges").rows() == [["a → b", "2", "1 (50.0%)", "4.0 s", "flow other", "ask tool", "tree"]]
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
    assert broken[3] == "2 calls, 1 failed last 2026-10-16 09:00"
    assert 'field "id" is now required; the sender does not send it Blast radius in a: flow › tool' in broken[4]
    assert dangling[3].startswith("usage unknown")
    assert dangling[4] == "not checked producer not among the inputs"
    assert unchecked[4].startswith("not checked")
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


def test_the_radar_spells_out_stability_and_evals(page_of):
    steps = [step("router", "x", "left")] * 29 + [step("router", "x", "right")] + [step("router", "y")] * 30
    page = page_of(record("a", "e1", steps=steps), record("b", "e2", steps=[step()]), eval_run("b", passed=[1]))
    assert [(row[0], *row[4:6]) for row in page.one("#radar").rows()] == [
        ("router candidate agent in flow", "98.3% over 2 inputs (60 calls)", "no eval"),
        ("agent agent in flow", "no repeated input", "lost"),
    ]


def test_model_spend_leaves_out_remote_bills_and_extra_copies(page_of):
    caller = record("a", "e1", spend=costing(("small", 1, "provider"), ("a2a:b", 3, "tool")))
    receiver = record("b", "e2", start=2 * DAY, spend=costing(("large", 2, None), ("small", 1, "provider")))
    spend = page_of(caller, caller, receiver, record("b", "e3", spend=costing(("large", 1, None)))).one("#spend")
    assert spend.rows() == [["large", "2", "20", "2", "$3.00"], ["small", "2", "20", "2", "$2.00"]]
    assert {bar.text: bar["height"] for bar in spend.one("figure").all("rect")} == {
        "2026-10-16, large: $1.00": "33.33%",
        "2026-10-16, small: $1.00": "33.33%",
        "2026-10-18, large: $2.00": "66.67%",
        "2026-10-18, small: $1.00": "33.33%",
    }


def test_a_long_period_has_several_days_to_a_bar_and_loses_no_spend(page_of):
    page = page_of(*(record("a", f"e{day}", start=day * DAY, usd=1) for day in (0, 1, 239)))
    chart = page.one("figure")
    assert [bar.text for bar in chart.all("rect")] == [
        "2026-10-16 to 2026-10-17: $2.00",
        "2027-06-11 to 2027-06-12: $1.00",
    ]
    assert "per 2 days" in chart.text


def test_a_card_holds_versions_roles_health_and_each_workflows_parts(page_of):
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
        "Failed": "1",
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


def test_the_periods_put_the_stalest_application_first(page_of):
    page = page_of(snapshot("a"), record("b", "e1"), record("b", "e2", start=3 * DAY), record("c", "e3", start=DAY))
    assert [each.text for each in page.one(".periods").all("li")] == [
        "c 2026-10-17 – 2026-10-17",
        "b 2026-10-16 – 2026-10-19",
        "a no records",
    ]
