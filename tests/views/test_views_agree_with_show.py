"""The views give the figures of `show --json`, in its order."""

import contextlib
import io
import json
from datetime import datetime
from decimal import Decimal

import pytest

import meshhub
from meshhub.cli.main import main
from meshhub.common.times import format_time
from tests.support.places import DEMO
from tests.views.asking import dicts, rows


@pytest.fixture(scope="module", params=[None, "2026-10-12"])
def both(request):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        assert main(["show", str(DEMO), "--json", *(["--since", request.param] if request.param else [])]) == 0
    with meshhub.load(DEMO, since=request.param) as hub:
        yield hub, json.loads(out.getvalue())["result"]


def as_json(hub, query):
    def camel(name):
        first, *rest = name.split("_")
        return first + "".join(map(str.title, rest))

    def plain(value):
        return format_time(value) if isinstance(value, datetime) else float(value) if type(value) is Decimal else value

    found = [{camel(key): plain(each) for key, each in row.items() if each is not None} for row in dicts(hub, query)]
    assert found
    return found


ENDS = 'from_application as "from", to_application as "to"'


def test_edges(both):
    hub, shown = both
    observed = shown["edges"]["observed"]
    assert as_json(hub, f"select {ENDS}, * exclude (from_application, to_application) from edges") == observed
    summed = f"select {ENDS}, count(*), count(*) filter (is_failed) from calls group by all order by all"
    assert rows(hub, summed) == [(each["from"], each["to"], each["calls"], each["failedCalls"]) for each in observed]


def test_radar(both):
    hub, shown = both
    assert as_json(hub, "select * rename (example_execution_ids as executions) from radar") == shown["radar"]


def test_health_and_its_days(both):
    hub, shown = both
    health = {each["application"]: dict(each["records"]) for each in shown["health"] if "records" in each}
    days = [{"application": name} | day for name, each in health.items() for day in each.pop("spendByDay")]
    causes = [{"victim": name} | cause for name, each in health.items() for cause in each.pop("causes")]
    counted = """select application as victim, cause_application as application, cause_code as code,
        count(*) as executions from failures group by all order by 1, 4 desc, 2, 3"""
    assert as_json(hub, counted) == causes
    assert as_json(hub, "select * exclude (ended) from health") == [{"application": k} | v for k, v in health.items()]
    assert as_json(hub, "select application, day::varchar as day, spend_usd as usd from daily_spend") == days
    summed = "select application, day::varchar as day, sum(spend_usd) as usd from {} group by all order by all"
    assert as_json(hub, summed.format("daily_health")) == as_json(hub, summed.format("executions")) == days
    assert rows(hub, "select application from applications") == [(each["application"],) for each in shown["health"]]


def test_causes_spend_and_changes(both):
    hub, shown = both
    causes = as_json(hub, "select * exclude (affected_applications) from causes")
    for each in causes:
        each |= {
            "who": json.loads(each["who"]),
            "hit": {"tenants": each.pop("tenantsHit"), "users": each.pop("usersHit")},
        }
    assert causes == shown["causes"] != []
    explained = [json.loads(each or "null") for (each,) in rows(hub, "select explanation from changes")]
    assert explained == [each.get("explanation") for each in shown["changes"]]
    compared = [json.loads(each) for (each,) in rows(hub, "select explanation from canaries")]
    assert compared == [each for canary in shown["canaries"] for each in canary["explanations"]] != []
    totals = [f"select sum(own_spend_usd) from {view}" for view in ("own_spend", "daily_spend")]
    for total in (*totals, "select sum(spend_usd) from requests"):
        assert float(rows(hub, total)[0][0]) == shown["spend"]["totalUsd"]
    listed = "select application, figure, after_value, source, [each.to for each in coincides] from changes"
    assert rows(hub, listed) == [
        (
            it["application"],
            it["figure"],
            it["after"]["value"],
            it.get("source"),
            [e.get("to") for e in it["coincides"]],
        )
        for it in shown["changes"]
    ]
    assert rows(hub, "select bool_and(duration_ms = model_ms + tool_ms + paused_ms + other_ms) from requests") == [
        (True,)
    ]


def test_suites(both):
    hub, shown = both
    latest = """select suite, workflow, file, ended_at, cases, pass_at_k_cases as pass_at_k,
        pass_hat_k_cases as pass_hat_k, unstable_cases as unstable, runs from eval_runs where is_latest"""
    assert as_json(hub, latest) == [suite for each in shown["health"] for suite in each["suites"]]


def test_trees(both):
    hub, shown = both
    summaries = "select root_execution_id, application, applications, executions, stubs from trees"
    assert as_json(hub, summaries) == shown["trees"]
    counted = """select (select count(*) from tree_executions e where e.tree_id = t.tree_id),
        (select count(*) from tree_stubs s where s.tree_id = t.tree_id) from trees t order by started_at"""
    assert rows(hub, counted) == [(each["executions"], each["stubs"]) for each in shown["trees"]]


def test_contracts_with_their_usage(both):
    hub, shown = both
    query = f"""select {ENDS}, kind, contract, target, used_by, is_dangling, problems, is_usage_known as is_known,
        calls, failed_calls, last_seen_at from contracts"""
    declared = sorted(shown["edges"]["declared"], key=lambda each: (each["from"], each["contract"]))
    assert as_json(hub, query) == [{k: v for k, v in each.items() if k != "usage"} | each["usage"] for each in declared]
    unknown = "select distinct calls, failed_calls from contracts where from_application = 'wholesale'"
    assert rows(hub, unknown) == [(None, None)]


def test_federation_problems(both):
    hub, shown = both
    query = (
        "select from_application || ' › ' || contract, code, message, file, len(blast_radius) from federation_problems"
    )
    assert rows(hub, query) == [
        (each["consumer"], each["code"], each["message"], each["file"], len(each["blastRadius"]))
        for each in shown["federation"]["problems"]
    ]


def test_inputs(both):
    hub, shown = both
    inputs = shown["inputs"]
    files = "select file, kind, coalesce(record_lines, 1) as count from files"
    assert as_json(hub, files) == sorted(inputs["files"], key=lambda each: each["file"])
    assert rows(hub, "select count(*) from executions") == [(inputs["records"],)]
    info = as_json(hub, "select duplicates, window_since as since from hub_info")
    assert info == [{"duplicates": inputs["duplicates"]} | inputs.get("window", {})]
