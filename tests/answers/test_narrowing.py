"""`--tenant` leaves records out. `--application` and `--team` choose what is reported, and move no figure."""

import json
from functools import cached_property
from pathlib import Path

import pytest

import meshhub
from meshhub import narrowing
from meshhub.common.settings import Settings
from meshhub.dataset import Dataset, read_dataset
from tests.shards.cutting import shards_of
from tests.support.contract_meshes import bank, shop
from tests.support.declared import save, snapshot
from tests.support.places import DEMO
from tests.support.records import at, call, export, origin, record

TEAMS = '[applications.shipping]\nteam = "parcels"\n[applications.orders]\nteam = "parcels"\n'


@pytest.fixture
def teams():
    Path("teams.toml").write_text(TEAMS + '[applications.gone]\nteam = "old"\n')
    return ("--config", "teams.toml")


def test_an_application_keeps_its_figures_and_what_touches_it(cli):
    whole = cli("show", DEMO, "--json").result
    own = cli("show", DEMO, "--json", "--application", "orders").result
    for key in ("health", "radar", "changes"):
        assert own[key] == [each for each in whole[key] if each["application"] == "orders"] != []
    for kind, edges in whole["edges"].items():
        assert own["edges"][kind] == [each for each in edges if "orders" in (each["from"], each["to"])] != edges
    assert own["trees"] == [each for each in whole["trees"] if "orders" in each["applications"]] != whole["trees"]
    assert own["spend"]["totalUsd"] == own["health"][0]["records"]["ownSpendUsd"]
    assert {each["application"] for each in own["causes"]} == {"orders", "shipping"}
    assert (own["federation"]["problems"], own["refusals"]) == ([], [])
    assert own["inputs"]["narrowing"] == {"applications": ["orders"]}


# These say what was read, or how far its figures can be trusted, whichever applications are reported on.
OF_THE_READING = {
    *("whole", "is_closed", "window", "warnings", "_remarks"),
    *("shared_names", "sampled", "traces_lack_model_calls"),
    "outlook",  # it is narrowed, but these inputs are too short for a forecast, so the tests of forecasts show that
}


def test_no_result_of_a_dataset_ignores_the_focus():
    """A new result fails here until it is narrowed, or is named above. One that no input here has shows nothing."""
    results = {name for name, each in vars(Dataset).items() if isinstance(each, property | cached_property)}
    focused = Settings(applications=["nobody"])
    present, narrowed = set(), set()
    tool_list = save(Path("crm@1.json"), {"tools": [{"name": "find", "inputSchema": {"type": "object"}}]})
    for paths in ([DEMO], [DEMO.with_name("traces"), tool_list]):
        with read_dataset(paths, Settings(), None) as whole, read_dataset(paths, focused, None) as narrow:
            present |= {name for name in results - OF_THE_READING if getattr(whole, name)}
            narrowed |= {name for name in present if getattr(narrow, name) != getattr(whole, name)}
    assert len(present) > 20 and "interfaces" in present
    assert present - narrowed == set()


def test_a_tenant_is_as_if_the_others_had_no_records(cli, write):
    def records(tenant, usd):
        caller = record("a", "1", tenantId=tenant, usd=usd, toolCalls=[call(tenant, ("b", tenant))])
        return caller, record("b", tenant, tenantId=tenant, status="failed", origin=origin("a", "1", tenant))

    wanted = [*records("x", 1), *records("y", 2)]
    narrow = cli("show", write(*wanted, *records("z", 4)), "--json", "--tenant", "y", "--tenant", "x").result
    alone = cli("show", write(*wanted, to="alone"), "--json").result
    assert narrow.pop("inputs")["narrowing"] == {"tenants": ["x", "y"]}
    assert narrow == {key: each for key, each in alone.items() if key != "inputs"}


def test_a_team_in_the_library_and_the_views(teams):
    with meshhub.load(DEMO, team="parcels", config="teams.toml") as hub:
        assert hub.applications == ["orders", "shipping"]
        assert "narrowed to team parcels" in repr(hub)
        assert [(row.team, row.share) for row in hub.spend_by("team").rows] == [("parcels", 1)]
        for view in ("executions", "steps", "health", "applications", "eval_runs", "own_spend"):
            assert hub.sql(f"select distinct application from {view} order by 1").fetchall() == [
                ("orders",),
                ("shipping",),
            ]
        assert hub.sql("select count(*) from edges").fetchall() == [(len(hub.edges),)]
        assert hub.sql("select count(*) from causes").fetchall() == [(len(hub.causes),)]
        assert hub.sql("select bool_or(application = 'support-desk') from tree_executions").fetchall() == [(True,)]
        assert hub.sql("select only_teams, only_applications from hub_info").fetchall() == [
            (["parcels"], hub.applications)
        ]


def test_a_refreshed_hub_stays_narrowed(write):
    with meshhub.load(write(record("a", "1"), record("b", "1")), application=["a"]) as hub:
        export(Path("hub/more.jsonl"), record("a", "2"), record("c", "1"))
        with hub.refreshed() as newer:
            assert (newer.applications, newer.inputs.records) == (["a"], 2)


@pytest.mark.parametrize(
    "command",
    [
        ("show", "--html", "page.html"), ("failures",), ("spend",), ("changes",), ("check",), ("verdict",), ("radar",),
        ("impact", "shipping"), ("diff", DEMO), ("tree", "070f6fdb"), ("sql", "-c", "from health"),
    ],
    ids=lambda command: command[0],
)  # fmt: skip
def test_every_output_says_how_it_was_narrowed(cli, teams, command):
    outcome = cli(*command, DEMO, *teams, "--team", "parcels")
    assert outcome.status in (0, 5), outcome.err
    assert "arrowed to team parcels · applications orders, shipping" in outcome.out
    if command[0] == "show":
        assert "team parcels" in Path("page.html").read_text("utf-8")
    elif command[0] != "sql":
        assert '"teams":["parcels"]' in cli(*command, DEMO, *teams, "--team", "parcels", "--json").out


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (("--application", "shiping"), '--application "shiping" matches nothing (did you mean shipping?)'),
        (("--tenant", ""), '--tenant "" matches nothing; there are '),
        (("--team", "parcel", "--config", "teams.toml"), "did you mean parcels?"),
        (("--team", "old", "--config", "teams.toml"), "no input names any of its applications, gone"),
        (("--team", "parcels"), "--team needs --config"),
    ],
)
def test_a_name_that_matches_nothing(cli, teams, options, words):
    outcome = cli("spend", DEMO, "--json", *options)
    assert (outcome.status, outcome.error["code"]) == (2, "usage.option-value") and words in outcome.error["message"]


def test_a_name_is_known_outside_the_window_and_on_one_side_of_a_diff(cli, write):
    old, new = write(record("a", "1"), to="old"), write(record("a", "1"), record("b", "1"), record("c", "1"), to="new")
    assert cli("spend", old, "--tenant", "tenant", "--application", "a", "--since", "2030-01-01").status == 0
    assert cli("diff", old, new, "--application", "b", "--json").result["applications"] == {
        "added": ["b"],
        "removed": [],
    }
    assert cli("diff", old, new, "--application", "d").status == 2


def test_impact_follows_paths_through_the_others(cli):
    (reached,) = cli("impact", "shipping", DEMO, "--application", "support-desk", "--json").result["reached"]
    assert reached["path"] == ["support-desk", "orders", "shipping"]


def test_the_gate_judges_only_what_touches_the_application(write, check):
    write(shop(), bank("region"), snapshot("apart"), record("shop", "1", status="failed"), record("apart", "1"))
    assert [check("--application", name).result["outcome"] for name in ("shop", "bank", "apart")] == [
        "failed",
        "failed",
        "nothing-to-check",
    ]
    assert check("--application", "apart", "--max-failure-rate", "1%").status == 0


def test_a_narrowed_gate_still_tries_a_candidate_against_its_consumers(write, check):
    write(shop(), bank())
    save(Path("next.json"), bank("region", version="2.0.0"))
    for name in ("bank", "shop"):
        outcome = check("--application", name, "--candidate", "next.json")
        assert outcome.status == 5 and "region" in json.dumps(outcome.result["findings"])


@pytest.mark.long
def test_a_value_outside_the_window_is_known_however_the_hub_is_cut(cli, write, monkeypatch):
    folder = write(record("a", "1", tenantId="early"), record("a", "2", start=10 * 86_400, tenantId="late"))

    def asking(value):
        return cli("spend", folder, "--since", at(5 * 86_400), "--where", f"tenant={value}", "--json")

    with shards_of(1):
        assert asking("early").status == 0
        assert "did you mean early?" in asking("earli").error["message"]
        monkeypatch.setattr(narrowing, "_MOST_WEIGHT_SEARCHED", 1)
        assert "only the window was searched" in asking("early").error["message"]
