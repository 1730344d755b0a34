import pytest

from meshhub.signals.mesh import Mesh
from meshhub.signals.replay import replay
from meshhub.signals.store.log import Log
from meshhub.signals.store.root import open_root
from tests.signals.support import SIX, add, cover_tracks, digest_by_the_manual, many, payloads, signal, sql


def story(log):
    add(log, SIX)
    Mesh(log).cascade()
    add(log, many(1500, "é", 0.1))
    Mesh(log).cascade()
    add(log, [signal("late", 1e-7)])
    return replay(log)


def test_both_stores_give_one_digest_also_after_a_restart(signals, root):
    with Log() as memory, open_root(root, may_create=True) as durable:
        in_memory = story(memory)
        assert story(durable) == in_memory
    assert list((root / "substrate").glob("*.parquet"))
    assert signals("replay").result["digest"] == in_memory.digest == digest_by_the_manual(payloads(root))


def test_a_prefix_keeps_its_digest_and_its_verdict_as_the_log_grows(signals, append):
    append()
    before = signals("replay").result
    assert "verdict" not in before
    signals("cascade")
    append([signal(value=0)])
    signals("cascade")
    signals("checkpoint")
    assert signals("replay", "--at", 6).result == before | {"head": 65}
    assert signals("replay", "--at", 64).result["verdict"] == {"value": 52.5, "decision": True}
    assert signals("replay").result["verdict"] == {"value": 315 / 7, "decision": False}
    assert signals("replay", "--at", 66).error["code"] == "signals.stale-read"


def test_a_kind_from_a_later_release_is_passed_over():
    with Log() as log:
        add(log, SIX)
        with log.transaction(is_writing=True):
            log.append_events([{"kind": "mesh.from.the.future", "signal_class": "temp", "value": 1e9}])
        assert Mesh(log).cascade().verdict.value == replay(log).verdict.value == 52.5


@pytest.mark.parametrize("is_sealed", [False, True])
@pytest.mark.parametrize(
    "change",
    [
        "UPDATE events SET value = 42 WHERE seq = 5",
        "UPDATE events SET value = 42 WHERE seq = 40",  # no verdict has read this one
        "UPDATE events SET device_id = x'00' WHERE seq = 5",
        "UPDATE events SET payload = replace(payload, 'true', 'false') WHERE seq = 39",
        "DELETE FROM events WHERE seq = 1",
        "DELETE FROM events WHERE seq = 40",
        "DELETE FROM spans WHERE first_seq = 1",
        "INSERT INTO events VALUES (41, 'extra', 'temp', 1, 1, NULL)",
        "DROP TABLE events",
    ],
)
def test_a_tampered_log_fails_replay(change, is_sealed, signals, append, root):
    signals("demo")
    append([signal()])
    if is_sealed:
        signals("checkpoint")
    sql(root, change)
    failed = signals("replay")
    assert (failed.status, failed.error["code"]) == (
        3,
        "signals.diverged" if is_sealed and "spans" in change else "signals.damaged-log",
    )


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ("UPDATE events SET value = 11 WHERE seq = 5", "says [52.5,true], but its signals give [47.5,false]"),
        ("UPDATE events SET payload = replace(payload, '52.5', '12.5') WHERE seq = 39", "says [12.5,true]"),
        ("UPDATE events SET payload = replace(payload, '44.0', '45.0') WHERE seq = 16", "aggregate.emitted at seq 16"),
        ("UPDATE events SET payload = replace(payload, ':10,', ':30,') WHERE seq = 39", "not follow a whole cascade"),
    ],
)
def test_with_its_checksums_forged_too_the_verdict_does_not_come_out_again(change, said, signals, root):
    signals("demo")
    signals("cascade", "--at", 0)  # so the forged verdict is not the last
    sql(root, change)
    cover_tracks(root)
    failed = signals("replay")
    assert (failed.status, failed.error["code"]) == (3, "signals.replay-mismatch")
    assert "the verdict at seq 39" in failed.error["message"]
    assert said in failed.error["message"]


def test_a_forgery_of_sealed_records_differs_from_the_substrate(signals, append, root):
    append()
    signals("checkpoint")
    sql(root, "UPDATE events SET value = 11 WHERE seq = 5")
    cover_tracks(root)
    assert signals("replay").error["code"] == signals("checkpoint").error["code"] == "signals.diverged"


def test_a_changed_record_is_never_folded_or_sealed(signals, append, root):
    append()
    sql(root, "UPDATE events SET value = 11 WHERE seq = 5")
    assert signals("cascade").error["code"] == signals("checkpoint").error["code"] == "signals.damaged-log"
    assert not (root / "substrate").exists()
