import pytest

from tests.signals.support import payloads, signal
from tests.support.declared import a2a_export, a2a_import, eval_run, save, snapshot
from tests.support.records import export, record


def executions(path, application, failed, of):
    statuses = ["failed"] * failed + ["finished"] * (of - failed)
    export(path, *(record(application, f"e{number}", status=status) for number, status in enumerate(statuses)))


@pytest.fixture
def hub(tmp_path):
    """Failure rates of 25 and 0, evals at 50, and a contract that holds."""
    executions(tmp_path / "hub" / "shop.jsonl", "shop", 1, of=4)
    executions(tmp_path / "hub" / "bank.jsonl", "bank", 0, of=2)
    save(tmp_path / "hub" / "eval-a.json", eval_run("shop", "a", passed=(3, 2, 0)))
    save(tmp_path / "hub" / "eval-b.json", eval_run("shop", "b", passed=(3,)))
    save(tmp_path / "hub" / "shop.json", snapshot("shop", imports=[a2a_import("bank"), a2a_import("unseen")]))
    save(tmp_path / "hub" / "bank.json", snapshot("bank", exports=[a2a_export()]))
    return tmp_path / "hub"


def test_it_blends_the_mean_with_the_worst_and_says_what_drove_it(cli, hub):
    done = cli("verdict", hub, "--json")
    risks = [(each["application"], each["class"], each["value"]) for each in done.result["signals"]]
    assert risks == [
        ("shop", "evals", 50),
        ("shop", "failure-rate", 25),
        ("bank", "failure-rate", 0),
        ("shop", "contracts", 0),
    ]
    assert (done.status, done.result["value"], done.result["passed"]) == (0, 0.5 * 75 / 4 + 0.5 * 50, True)
    printed = cli("verdict", hub).out
    assert "2 of 4 eval cases lost pass^k" in printed
    assert printed.splitlines()[-2:] == [
        "The overall risk is half the mean of all signals (18.7500) plus half the highest (50.0000).",
        "PASS: the overall risk is 34.3750, below the threshold of 50.0",
    ]
    narrowed = cli("verdict", hub, "--threshold", 10, "--application", "shop").out
    assert narrowed.count("Narrowed to") == 1
    assert narrowed.endswith("FAIL: the overall risk is 37.5000, at or above the threshold of 10.0\n")


def test_it_exits_5_at_the_threshold_and_not_below(cli, hub):
    assert [cli("verdict", hub, "--threshold", each).status for each in (34.375, 34.376, "nan")] == [5, 0, 2]


def test_a_failure_rate_meets_the_threshold_that_it_reads_as(cli, tmp_path):
    executions(tmp_path / "shop.jsonl", "shop", 29, of=100)
    assert cli("verdict", "shop.jsonl", "--threshold", 29).status == 5


def test_one_broken_contract_fails_the_default_gate(cli, hub):
    save(hub / "bank.json", snapshot("bank", exports=[a2a_export("renamed")]))
    done = cli("verdict", hub, "--json")
    assert (done.status, done.result["value"], done.result["decision"]) == (5, 0.5 * 175 / 4 + 0.5 * 100, True)
    assert done.result["signals"][0]["cause"] == "1 of 1 checked contract broken, with bank"


def test_no_signal_is_no_pass(cli, tmp_path):
    save(tmp_path / "shop.json", snapshot("shop"))
    done = cli("verdict", "shop.json", "--json")
    assert (done.status, done.result["passed"], done.result["degraded"]) == (5, False, True)
    assert "no signal" in done.err


def test_a_topology_of_ones_own_takes_the_place_of_the_default(cli, hub, tmp_path):
    for device, status in (("bank/failure-rate", 0), ("shop/evals", 5), ("absent/evals", 5)):
        (tmp_path / "t.toml").write_text(
            f'threshold=10\nagent=[{{id="a", tier=0, reduction="max", device="{device}"}}]'
        )
        assert cli("verdict", hub, "--topology", "t.toml").status == status


def test_under_a_root_each_run_counts_alone_and_is_replayed_and_served(cli, hub, serve):
    root = hub / "mesh"
    first = cli("verdict", hub, "--root", root, "--json").result
    cli("signals", "checkpoint", "--root", root)
    for gone in (*hub.glob("eval-*"), hub / "bank.jsonl"):
        gone.unlink()
    second = cli("verdict", hub, "--root", root, "--json").result
    assert (first["value"], second["value"]) == (34.375, 0.5 * 25 / 2 + 0.5 * 25)
    logged = [each["device_seq"] for each in payloads(root).values() if each.get("device_id") == "shop/failure-rate"]
    assert logged == [1, 2]
    assert cli("signals", "replay", "--root", root, "--json").result["verdict"]["value"] == second["value"]
    http = serve("--root", root).http
    assert http.get("/.well-known/agent-card.json").json()["name"] == "risk"
    assert http.post("/mesh/cascade").json()["value"] == second["value"]
    assert http.post("/mesh/cascade", json={"up_to_seq": first["watermark"]}).json()["value"] == first["value"]


def test_a_run_takes_a_device_seq_that_no_appended_signal_has(cli, hub, append, root):
    append([signal("shop/evals", 50, 1, "evals")])
    assert cli("verdict", hub, "--root", root, "--json").result["value"] == 34.375


@pytest.mark.parametrize(("threshold", "status", "warned"), [(50, 0, 1), (90, 0, 1), (91, 0, 0), (40, 5, 0)])
def test_a_pass_warns_of_an_outage_that_a_large_mesh_waters_down(cli, tmp_path, threshold, status, warned):
    others = (record(f"app-{number}", "e") for number in range(19))
    export(tmp_path / "hub" / "others.jsonl", *others)
    executions(tmp_path / "hub" / "shop.jsonl", "shop", 9, of=10)
    done = cli("verdict", "hub", "--threshold", threshold, "--json")
    assert (done.status, done.result["value"]) == (status, 47.25)
    assert ["shop's failure-rate is 90" in each for each in done.envelope["warnings"]] == [True] * warned
