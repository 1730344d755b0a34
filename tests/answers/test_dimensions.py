"""`--where` keeps whole requests by any dimension, and `spend --by` splits the same total by any."""

from pathlib import Path

import pytest

import meshhub
from tests.shards.cutting import shards_of, whole_weight
from tests.support.records import call, cost, export, origin, record, step
from tests.support.spans import SERVER, chat, span, trace, traces_file


def _request(number, tenant, version, *, day=0):
    """desk spends $1 on each of two steps, and calls billing, which spends $4."""
    desk, billing, start = f"d{number}", f"b{number}", day * 86400
    lines = [cost("small", 1) | {"caller": "router"}, cost("large", 1)]
    routing = step("router")
    routing["step"]["component"]["promptHash"] = "p1"
    own = {"tenantId": tenant, "start": start, "threadId": f"s{number}"}
    caller = {
        "toolCalls": [call(desk, ("billing", billing))],
        "steps": [routing],
        "spend": {"totalUsd": 2, "trace": lines},
    }
    receiver = record("billing", billing, usd=4, origin=origin("desk", desk, desk), **own)
    return [record("desk", desk, **own) | caller, receiver | {"application": {"name": "billing", "version": version}}]


@pytest.fixture
def records():
    requests = [_request(1, "acme", "1"), _request(2, "acme", "2", day=1), _request(3, "zeta", "2", day=20)]
    Path("teams.toml").write_text('[applications.billing]\nteam = "money"\n')
    return export(Path("records.jsonl"), *(each for request in requests for each in request))


def kept(path, *where, **options):
    with meshhub.load(path, where=where, **options) as hub:
        return [each for (each,) in hub.sql("select execution_id from executions order by 1").fetchall()]


@pytest.mark.parametrize(
    ("where", "requests"),
    [
        (["billing:version=2"], "23"),
        (["session=s1", "session = s3"], "13"),
        (["tenant=acme", "billing:version=2"], "2"),
        (["session!=s1", "session!=s3", "version!=7"], "2"),  # a root has no version, and 7 need not occur
        (["model=large", "prompt=p1", "billing:team=money", "tenant=zeta"], "3"),
        (["version=2"], ""),  # it is the receiver's, and not the root's
    ],
)
def test_where_keeps_the_requests_that_match_whole(records, where, requests):
    assert kept(records, *where, config="teams.toml") == [name + number for name in "bd" for number in requests]


def test_executions_that_used_nearly_the_same_models_and_prompts_are_told_apart():
    def run(name, models, prompts):
        steps = [step() for _ in prompts]
        for each, prompt in zip(steps, prompts, strict=True):
            each["step"]["component"]["promptHash"] = prompt
        lines = [cost(model, 1) | {"caller": "agent"} for model in models]
        return record("app", name, steps=steps, spend={"totalUsd": len(lines), "trace": lines})

    runs = [run("once", "a", "p"), run("twice", "aa", "pp"), run("both", "ab", "pq"), run("unbilled", "", "p")]
    path = export(Path("records.jsonl"), *runs, run("again", "aa", "pp"))
    assert kept(path, "prompt=p") == ["again", "once", "twice"]  # A step with two prompts, or with no cost, has none.
    assert kept(path, "model=b") == ["both"]
    with meshhub.load(path) as hub:
        assert {each.name: each.calls for each in hub.dependencies} == {"a": 6, "b": 1}


def test_a_condition_that_keeps_nothing_gets_a_warning(records, cli):
    assert "no request matches" in cli("spend", records, "--where", "version=2").err


def test_a_table_of_the_settings_that_names_no_application_gets_a_warning(records, cli):
    Path("teams.toml").write_text('[applications.biling]\nteam = "money"\n[applications.desk]\nteam = "front"\n')
    warnings = cli("spend", records, "--config", "teams.toml", "--json").envelope["warnings"]
    assert warnings == ["teams.toml: [applications.biling] matches no application (did you mean billing?)"]


def test_a_value_from_outside_the_window_is_known(records):
    assert kept(records, "tenant=zeta", until="2026-10-17") == []


def test_where_gives_the_same_in_shards(records):
    with shards_of(whole_weight(records) // 3):
        assert kept(records, "billing:version=2", "tenant!=zeta") == ["b2", "d2"]


@pytest.mark.parametrize(
    ("where", "words"),
    [
        ("tenat!=acme", "did you mean tenant"),
        ("tenant=acmee", "did you mean acme"),
        ("desk:version=2", '"desk:version" matches nothing'),
        ("tenant", "takes KEY=VALUE"),
    ],
)
def test_what_occurs_nowhere_is_refused_with_the_nearest(records, where, words):
    with pytest.raises(meshhub.UsageError, match=words):
        meshhub.load(records, where=where)


def test_spend_splits_by_cost_line_or_by_execution_and_adds_up(records, cli):
    expected = {
        "step": {None: 12, "agent": 3, "router": 3},
        "prompt": {None: 15, "p1": 3},
        "version": {"2": 8, None: 6, "1": 4},
        "month": {"2026-10": 12, "2026-11": 6},
    }
    with meshhub.load(records) as hub:
        assert {key: {row[key]: row.usd for row in hub.spend_by(key).rows} for key in expected} == expected
    lines = cli("spend", records, "--by", "day", "--limit", "2").out.splitlines()
    assert [line.split()[0] for line in lines[lines.index("By day") + 2 :][:3]] == ["(1", "2026-10-17", "2026-11-05"]


def test_attributes_are_dimensions_and_are_handed_down(cli):
    def request(name, region, **attributes):
        spent = chat(10, cost=1)
        spans = [span(1, None, attributes), span(2, 1, service="back", kind=SERVER), span(3, 2, spent, service="back")]
        return trace(name, *spans, resource={"cloud.region": region})

    path = traces_file(
        "spans.jsonl", request("a", "eu", plan="pro", version=7), request("b", "us", plan="free"), request("c", "us")
    )
    where = ["--where", "back:plan!=free", "--where", "attribute.version!=8", "--where", "cloud.region!=asia"]
    rows = cli("spend", path, *where, "--by", "plan,attribute.version,cloud.region", "--json").envelope["result"][
        "rows"
    ]
    found = [(row.get("plan"), row.get("attribute.version"), row["cloud.region"], row["usd"]) for row in rows]
    assert found == [("pro", "7", "eu", 1), (None, None, "us", 1)]
