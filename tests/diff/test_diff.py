import pytest

from meshhub.common import limits
from tests.support.contract_meshes import NEEDS_REGION, bank, shop
from tests.support.declared import a2a_import, eval_run, mcp_export, snapshot, workflow
from tests.support.places import DEMO
from tests.support.records import at, call, child, error, record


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


def of_version(version, count, start=0):
    own = (record("shop", f"{version}-{n}", start=start + n) for n in range(count))
    return [each | {"application": {"name": "shop", "version": version}} for each in own]


def test_two_versions_say_their_window_once_and_which_hours_each_count_is_of(write, cli):
    folder = write(*of_version("1", 30), *of_version("2", 20), *of_version("1.5", 5, start=90_000))
    outcome = cli("diff", folder, "--between", "version=1,2", "--until", at(80_000))
    assert (outcome.out + outcome.err).count(at(80_000)) == 1
    assert "over the 1 hour in which both ran. The tables below also count the other hours." in outcome.out
    late = cli("diff", folder, "--between", "version=1,1.5", "--until", at(80_000))
    assert late.err == f"warning: no request matches version=1.5 among executions that started before {at(80_000)}\n"
    assert "never ran in the same hour" not in late.out


def test_a_cause_that_surely_grew_is_named_beside_a_rate_that_may_not_have(diff):
    def period(**failures):
        codes = [code.removeprefix("http_") for code, count in failures.items() for _ in range(count)]
        failed = [record("shop", f"f{n}", status="failed", error=error(code)) for n, code in enumerate(codes)]
        return [*failed, *executions(100 - len(failed))]

    text = diff(period(busy=30), period(busy=25, http_503=10)).out
    assert "error 503 in flow" in text and "new, beyond chance" in text
    assert "could be chance in total, though error 503 grew" in text
    assert "the tables show a rise beyond chance in shop; this verdict is on all requests together" in text
