import hashlib
import json

from meshhub.signals.cards import card_of
from meshhub.signals.topology import DEFAULT
from tests.signals.support import digest_by_the_manual, payloads, start


def test_the_demo_reaches_its_verdict_through_the_tiers(cli):
    result = cli("signals", "demo", "--json").result
    tiers = [(each["agent"], each["value"], each["weight"]) for each in result["tiers"]]
    assert tiers == [("t0-temp", 44, 3), ("t0-vibe", 61, 3), ("t1-site", 52.5, 6), ("t2-fleet", 52.5, 6)]
    assert result["verdict"] == {
        "value": 52.5,
        "decision": True,
        "threshold": 50,
        "watermark": 10,
        "eventsAppended": 29,
        "degraded": False,
        "missing": [],
    }
    assert (len(result["cards"]), len(result["appends"]), len(result["trace"])) == (4, 6, 29)
    assert (result["replay"]["records"], result["replay"]["verdict"]) == (39, {"value": 52.5, "decision": True})


def test_it_prints_the_same_in_another_process_and_on_either_store(cli, root):
    printed = cli("signals", "demo").out
    assert "verdict: 52.5000, true (at or above the threshold of 50.0)" in printed
    assert "29 events appended" in printed
    assert start("demo", env={"PYTHONHASHSEED": "7"}).communicate() == (printed, "")
    assert cli("signals", "demo", "--root", root).out == printed
    assert cli("signals", "demo", "--root", root).out == printed
    assert len(payloads(root)) == 39


def test_it_is_computed_so_another_topology_gives_another_verdict(cli, tmp_path):
    (tmp_path / "t.toml").write_text('threshold = 400\nagent = [{id = "all", tier = 0, reduction = "sum"}]')
    verdict = cli("signals", "demo", "--topology", "t.toml", "--json").result["verdict"]
    assert (verdict["value"], verdict["decision"], verdict["eventsAppended"]) == (41 + 47 + 44 + 61 + 59 + 63, False, 8)


def test_the_first_four_signals_weigh_three_to_one(signals):
    signals("demo")
    result = signals("cascade", "--at", 8).result
    assert (result["value"], result["decision"], result["watermark"]) == (48.25, False, 8)


def test_each_agent_logs_seven_events_and_the_verdict_comes_last(signals, root):
    signals("demo")
    logged = list(payloads(root).values())[10:]
    steps = [
        (each.get("to_agent") or each.get("agent_id"), each.get("state") or each.get("phase") or each["kind"])
        for each in logged
    ]
    seven = ("submitted", "working", "observe", "reason", "act", "mesh.aggregate.emitted", "completed")
    agents = ("t0-temp", "t0-vibe", "t1-site", "t2-fleet")
    assert steps == [(agent, step) for agent in agents for step in seven] + [(None, "mesh.verdict.synthesised")]
    read = [(each["from_seq"], each["to_seq"]) for each in logged if each.get("phase") == "observe"]
    assert read == [(5, 7), (8, 10), (16, 23), (30, 30)]


def test_the_digest_is_that_of_the_documented_form(signals, root):
    assert signals("demo").result["replay"]["digest"] == digest_by_the_manual(payloads(root))


def test_a_cards_digest_is_that_of_the_card_without_its_url(cli):
    for agent, logged in zip(DEFAULT.agents, cli("signals", "demo", "--json").result["cards"], strict=True):
        card = card_of(agent, DEFAULT, "http://127.0.0.1:1/")
        del card["supportedInterfaces"][0]["url"]
        canonical = json.dumps(card, sort_keys=True, separators=(",", ":"))
        assert logged["payload"]["card_digest"] == hashlib.sha256(canonical.encode()).hexdigest()


def test_it_never_writes_into_a_log_that_holds_something_else(signals, append, root):
    append()
    assert signals("demo").error["code"] == "signals.log-not-empty"
    assert len(payloads(root)) == 6
