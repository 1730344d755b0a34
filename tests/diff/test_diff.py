import pytest

from meshhub.common import limits
from tests.support.contract_meshes import NEEDS_REGION, bank, shop
from tests.support.declared import a2a_import, eval_run, mcp_export, snapshot, workflow
from tests.support.places import DEMO
from tests.support.records import at, call, child, record


@pytest.fixture
def diff(write, cli):
    return lambda old, new, *options: cli("diff", write(*old, to="old"), write(*new, to="new"), *options)


def executions(count, failed=0, **fields):
    return [
        record("shop", f"s{n}", seconds=n, status="failed" if n <= failed else "finished", **fields)
        for n in range(1, count + 1)
    ]


def test_what_was_added_removed_and_changed_is_named(diff):
    old = [shop(), bank(), record("shop", "s", toolCalls=[call("k", ("bank", "b"))])]
    flows = [workflow(config_hash="edited"), workflow("returns")]
    new = [
        snapshot("shop", "1.1.0", imports=[a2a_import("post")], workflows=flows),
        snapshot("post", exports=[mcp_export()], workflows=[]),
        record("desk", "d", "triage", children=[child("c", "inner", toolCalls=[call("k", ("shop", "s"))])]),
    ]
    result = diff(old, new, "--json").result

    def names(kind, *keys):
        return [[" ".join(each[key] for key in keys) for each in result[kind][side]] for side in ("added", "removed")]

    assert result["applications"] == {"added": ["desk", "post"], "removed": ["bank"]}
    assert result["versions"] == [{"application": "shop", "old": "1.0.0", "new": "1.1.0"}]
    assert names("workflows", "application", "workflow") == [
        ["desk inner", "desk triage", "shop returns"],
        ["bank flow"],
    ]
    assert result["reconfiguredWorkflows"] == [{"application": "shop", "workflow": "flow"}]
    assert names("edges", "from", "to") == [["desk shop"], ["shop bank"]]
    assert names("contracts", "from", "to") == [["shop post"], ["shop bank"]]
    assert names("exports", "application", "name") == [["post mcp lookup"], ["bank skill"]]


@pytest.mark.parametrize(
    ("old", "new", "kinds"),
    [
        ([shop(), bank()], [shop(), bank("region")], ["new"]),
        ([shop(), bank("region")], [shop(), bank()], ["fixed"]),
        ([shop(), bank("region")], [bank("region"), shop()], []),
        ([shop(), bank("region")], [snapshot("shop"), bank("region")], ["fixed"]),
        ([shop(), bank("region")], [shop()], ["unchecked"]),
        ([shop(), bank("region")], [bank("region")], ["unchecked"]),
    ],
)
def test_a_problem_is_new_fixed_or_out_of_sight(diff, old, new, kinds):
    problems = diff(old, new, "--json").result["problems"]
    listed = [(kind, each["message"], each["usage"]) for kind, own in problems.items() for each in own]
    assert listed == [(kind, NEEDS_REGION, {"isKnown": False}) for kind in kinds]


def test_figures_come_with_their_samples(diff):
    paused = record("shop", "p", seconds=None, status="paused", usd=0.81)
    old = [*executions(80, failed=48, usd=0.01), eval_run("shop", passed=(3, 3, 3, 1))]
    new = [*executions(70, failed=56, usd=0.02), paused, eval_run("shop", passed=(5, 1), runs=5)]
    outcome = diff(old, new, "--json")
    figures = {each["name"]: each for each in outcome.result["figures"]}
    rate, p95, spend, passes = (
        figures[name] for name in ("failureRate", "p95DurationMs", "spendPerExecutionUsd", "passHatK")
    )
    assert (rate["old"], rate["new"]) == (
        {"value": 0.6, "size": 80, "count": 48},
        {"value": 0.8, "size": 70, "count": 56},
    )
    assert rate["change"] == 0.2
    # Wilson's intervals are 0.4905 to 0.7004 and 0.6918 to 0.8770; the margins add as squares.
    assert rate["interval"] == pytest.approx([0.0524, 0.3339], abs=1e-4)
    assert (p95["old"], p95["new"], p95["change"]) == (
        {"value": 76_000, "size": 80},
        {"value": 67_000, "size": 70},
        -9000,
    )
    assert (spend["old"]["size"], spend["new"]["size"]) == (80, 71)
    assert spend["change"] == pytest.approx((1.40 + 0.81) / 71 - 0.01)
    assert (passes["suite"], passes["change"], passes["new"]["runs"]) == ("suite", 1 / 2 - 3 / 4, 5)
    for words in ("+20.0 points  beyond chance", "−11.8%", "×3.1", "k differs"):
        assert words in outcome.err


def test_a_longer_period_at_the_same_rates_is_no_change(diff):
    def period(count):
        return [record("shop", f"s{n}", usd=0.1, status="finished" if n % 3 else "failed") for n in range(count)]

    assert "no difference" in diff(period(3), period(21)).out


def test_a_small_sample_is_flagged_and_a_missing_one_is_not_zero(diff):
    assert "could be chance" in diff(executions(3), executions(3, failed=1)).out
    outcome = diff(executions(3, failed=3), [snapshot("shop")], "--json")
    assert [each.keys() & {"new", "change"} for each in outcome.result["figures"]] == [set()] * 3
    assert "no data" in outcome.err


def test_one_folder_can_be_split_into_two_periods(write, cli):
    folder = write(record("shop", "a"), record("shop", "b", start=10, status="failed"), record("shop", "c", start=20))
    result = cli("diff", folder, folder, "--split", at(10), "--json").result
    assert [result[side]["inputs"]["window"] for side in ("old", "new")] == [{"until": at(10)}, {"since": at(10)}]
    assert result["figures"][0]["change"] == 0.5
    assert "--split" in cli("diff", folder, folder, "--split", at(10), "--since", at(10)).err


def test_a_hub_does_not_differ_from_itself(cli):
    assert cli("diff", DEMO, DEMO).out.startswith("meshhub diff · no difference\n")


def test_the_markdown_of_a_huge_difference_fits_a_comment(diff):
    new = [record(f"{n}-" + "é" * 300, "e") for n in range(500)]
    text = diff([], new, "--format", "markdown").out
    assert len(text.encode()) <= limits.COMMENT_BYTES
    assert "1000 changes to the mesh" in text
    assert "more rows, which `--json` lists" in text
