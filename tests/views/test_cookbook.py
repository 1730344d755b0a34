"""Each query of the cookbook, against its answer worked out from the demo's files in plain Python."""

import json
from collections import Counter
from decimal import Decimal

import pytest

from tests.reference import causes, critical_path, spend, trees
from tests.reference.executions import moment
from tests.reference.figures import duration, grouped, p95
from tests.support.places import DEMO
from tests.views.asking import code_blocks, rows


def usd(amounts):
    return sum(Decimal(str(amount)) for amount in amounts)


def trace(roots, *, of_tools):
    lines = ((root, line) for root in roots for line in root.record["spend"].get("trace", ()))
    return [(root, line) for root, line in lines if (line.get("costSource") == "tool") == of_tools]


def tool_calls(roots):
    return [call for root in roots for execution in root.with_children() for call in execution.calls]


def tallied(keys):
    return [(*key, count) for key, count in Counter(keys).items()]


def cost_by_model_and_tenant(roots):
    groups = grouped(((line["model"], root.record["tenantId"]), line) for root, line in trace(roots, of_tools=False))
    return [
        (*key, len(own), sum(each["outputTokens"] for each in own), usd(each["costUsd"] for each in own))
        for key, own in dict(groups).items()
    ]


def requests_among(roots):
    """Also puts each receiver under its call, if an earlier test has not."""
    if not any(call.receivers for call in tool_calls(roots)):
        trees.hang(roots)
    called = {each for call in tool_calls(roots) for each in call.receivers}
    return [root for root in roots if root not in called]


def whole_spend(roots):
    requests_among(roots)
    groups = grouped((name, spend.own_spend(root, ())) for root in roots for name in (root.application, None))
    return [(name, sum(own)) for name, own in dict(groups).items()]


def cost_and_time_of_requests(roots):
    def figures(root):
        model, _, paused, *_ = critical_path.time_split(root, ())
        return 1, sum(spend.own_spend(each, ()) for each in spend.members(root, ())), model, paused, duration(root.data)

    groups = dict(grouped(((root.application, root.workflow), figures(root)) for root in requests_among(roots)))
    return [(*key, *(sum(filter(None, column)) for column in zip(*own, strict=True))) for key, own in groups.items()]


def slowest_tools(roots):
    groups = dict(grouped(((call.caller.application, call.tool), duration(call.data)) for call in tool_calls(roots)))
    return sorted(((*key, len(own), p95(own)) for key, own in groups.items()), key=lambda row: -row[3])[:5]


def callers_reached(roots):
    executions = {each.id: each for root in roots for each in root.with_children()}
    above = {child: each for each in executions.values() for child in each.children}
    above |= {root: executions.get(root.origin["executionId"]) for root in roots if root.origin}
    reached = set()
    for root in roots:
        caller = root
        while root.data["status"] == "failed" and (caller := above.get(caller)):
            reached.add((root.application, caller))
    return tallied((name, each.application, each.workflow, each.data["status"]) for name, each in reached)


def cost_of_finishing(roots):
    groups = dict(grouped(((root.application, root.record["application"]["version"]), root.record) for root in roots))
    return [
        (*key, finished, round(float(usd(each["spend"]["totalUsd"] for each in own)) / finished, 6))
        for key, own in groups.items()
        for finished in [sum(each["status"] == "finished" for each in own)]
    ]


def root_causes(roots):
    failed = (root for root in requests_among(roots) if root.data["status"] == "failed")
    return tallied((root.record["tenantId"], *causes.root_cause(root, ())[:2]) for root in failed)


def worst_days(roots):
    days = (((root.application, root.workflow, moment(root.record["startedAt"]).date()), root.record) for root in roots)
    return [
        (*key, failed, sum("endedAt" in each for each in own))
        for key, own in dict(grouped(days)).items()
        if (failed := sum(each["status"] == "failed" for each in own))
    ]


def timed_out_but_finished(roots):
    late = {call.key: call for call in tool_calls(roots) if call.data["status"] == "timed-out"}
    return [
        (call.caller.application, root.application, call.tool, root.id)
        for root in roots
        if root.origin and root.data["status"] == "finished"
        if (call := late.get(root.origin["step"]["idempotencyKey"]))
    ]


def broken_contracts(roots):
    imports = json.loads((DEMO / "support-desk" / "describe-3.4.0.json").read_bytes())["result"]["application"]
    (broken,) = (each for each in imports["contracts"]["imports"] if "ask-billing-tool" in str(each["usedBy"]))
    used = [
        call for call in tool_calls(roots) if {"workflow": call.caller.workflow, "tool": call.tool} in broken["usedBy"]
    ]
    failed = sum(call.data["status"] in ("failed", "timed-out") for call in used)
    return [
        ("support-desk", "billing", broken["client"], "federation.incompatible-schema", len(used), failed),
        ("wholesale", "catalog", "catalog-mcp-server.bulk-price-tool", "federation.missing-target", None, None),
    ]


def flaky_cases(_):
    runs = sorted((json.loads(file.read_bytes()) for file in DEMO.glob("*/eval-*")), key=lambda run: run["endedAt"])
    latest = {(run["application"]["name"], run["suite"]): run["cases"] for run in runs}
    return [
        (*key, case["name"], case["passed"], case["runs"])
        for key, cases in latest.items()
        for case in cases
        if 0 < case["passed"] < case["runs"]
    ]


def asked_when_failed(roots):
    failed = ((root, root.record["input"]) for root in roots if root.record["status"] == "failed")
    return [(root.application, root.id, given if isinstance(given, str) else given["text"]) for root, given in failed]


ANSWERS = [
    cost_by_model_and_tenant, whole_spend, cost_and_time_of_requests, slowest_tools, callers_reached,
    cost_of_finishing, root_causes, worst_days, timed_out_but_finished, broken_contracts, flaky_cases,
    asked_when_failed,
]  # fmt: skip
RECIPES = zip(code_blocks("sql.md", "sql"), ANSWERS, strict=True)


@pytest.mark.parametrize(("query", "answer"), list(RECIPES), ids=[each.__name__ for each in ANSWERS])
def test_a_recipe_gives_the_answer(demo, roots, query, answer):
    assert Counter(rows(demo, query)) == Counter(answer(roots)) != Counter()
