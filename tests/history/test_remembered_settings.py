"""A history, and an export too, remembers the settings that decide what its rows mean."""

from pathlib import Path

import pytest

import meshhub
from tests.export.histories import selected
from tests.history.nights import NOW, manifest, night, stored
from tests.support.spans import SERVER, agent, chat, span, trace, traces_file

SETTINGS = """
[prices.house-model]
input = 2.0
[prices.other-model]
input = 4
[applications.desk]
team = "front"
max-failure-rate = "1%"
[limits]
max-p95 = "1ms"
"""


def config(text, name="other.toml"):
    Path(name).write_text(text)
    return name


def calls(name="spans.jsonl", service="desk", attributes=()):
    """One execution with a million tokens of each of two models."""
    models = (span(2, 1, chat(10**6, 0)), span(3, 1, chat(10**6, 0, model="other-model")))
    return traces_file(name, trace(service, span(1, None, agent("helper") | dict(attributes)), *models))


def spend_and_warnings(*paths, **options):
    with meshhub.load(*paths, **options) as hub:
        return hub.spend.total_usd, hub.warnings


@pytest.mark.parametrize(
    "command", [["ingest", "--into"], pytest.param(["export", "h", "--out"], marks=pytest.mark.long)]
)
def test_prices_and_teams_stay_and_a_reader_overrides_them_table_by_table(cli, command):
    name, *target = command
    assert cli(name, calls(), "--config", config(SETTINGS, "first.toml"), *target, "h").status == 0
    assert cli(name, night(0), *target, "h").status == 0  # a dollar, and no --config
    assert spend_and_warnings("h", team="front") == (6, [])
    dearer = config(
        "[prices.house-model]\ninput = 3\n[prices.other-model]\ninput = 4.0\n[applications.desk]\nmax-p95 = '1h'"
    )
    overridden = ["h: other.toml overrides what it remembers of [prices.house-model]"]
    assert spend_and_warnings("h", config=dearer, team="front") == (7, overridden)
    assert cli("check", "h", "--json").result["outcome"] == "nothing-to-check"  # it remembers no limit


@pytest.mark.long
def test_a_new_price_applies_to_all_the_past_and_is_stored_by_the_next_run(ingest, resolved):
    ingest(calls(), "--config", config(SETTINGS))
    warnings = ingest("spans.jsonl", "--config", config("[prices.house-model]\ninput = 5"))["warnings"]
    assert warnings == ["h: from now on it remembers [prices.house-model] as in other.toml"]
    resolved.clear()
    assert (spend_and_warnings("h", cache=False), resolved) == ((9, []), [])
    assert "limits" not in manifest()["settings"]


@pytest.mark.long
def test_housekeeping_applies_to_all_the_past_though_no_url_is_kept(ingest):
    def get(number, path):
        return span(number, None, {"http.request.method": "GET", "url.path": path}, kind=SERVER, name="GET")

    ingest(
        traces_file(
            "s.jsonl", trace("a", get(1, "/internal/secret")), trace("b", get(1, "/ping")), trace("c", get(1, "/work"))
        )
    )
    assert not any("secret" in str(row) for row in stored("spans", "columns(*)::varchar"))
    with meshhub.load("h", config=config('[housekeeping]\nadd = ["/internal/*"]\nremove = ["/ping"]')) as hub:
        assert hub.sql("select application from executions order by 1").fetchall() == [("b",), ("c",)]


def test_a_new_drop_hides_a_key_at_once_and_the_next_run_erases_it(ingest):
    ingest(calls(attributes={"plan": "gold", "nickname": "sunny"}))
    dropping, query = (
        config('[attributes]\ndrop = ["nick*"]'),
        "select key from attributes where source = 'span' and key not like 'gen_ai%'",
    )
    with meshhub.load("h", config=dropping) as hub:
        assert hub.sql(query).fetchall() == [("plan",)]
    assert "sunny" in str(stored("spans", "attributes"))
    ingest("spans.jsonl", "--config", dropping)
    assert ("sunny" in str(stored("spans", "attributes")), selected(query, "h")) == (False, [("plan",)])


def test_keep_applies_to_files_taken_afterwards_and_a_warning_says_since_when(ingest):
    ingest(night(0))
    keeping = config('[attributes]\nkeep = ["flag.*"]')
    assert spend_and_warnings("h", config=keeping)[1] == [
        "h: [attributes] keep applies as files are read, so it changes nothing that the history has taken"
    ]
    since = "2026-11-15T09:00:00.000Z"
    told = ingest(night(31), "--config", keeping, "--now", NOW)["warnings"]
    assert told == [f"h: [attributes] keep applies only to the files that it takes from {since} on"]
    assert spend_and_warnings("h")[1] == [
        f"h: [attributes] keep applies only to the files that it took from {since} on"
    ]
    assert spend_and_warnings("h", since=NOW)[1] == []


@pytest.mark.long
def test_it_remembers_the_environment_and_refuses_one_that_no_span_has(cli, ingest):
    def of(name):
        return traces_file(
            f"{name}.jsonl", trace(name, span(1, None, agent("a")), resource={"deployment.environment.name": name})
        )

    assert cli("ingest", of("prod"), "--into", "h", "--environment", "prd").status == 2
    ingest("prod.jsonl", "--environment", "prod")
    assert ingest(of("test"))["executions"] == 1
    assert selected("select application from executions", "h") == [("prod",)]
