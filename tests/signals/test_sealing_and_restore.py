import hashlib
import json
import shutil

import pyarrow.parquet as pq
import pytest

from meshhub.common import limits
from meshhub.signals.store import durable
from meshhub.signals.store.root import open_root
from tests.signals.support import SIX, add, many, payloads, signal


def manifest(root):
    path = root / "substrate" / "manifest.json"
    return json.loads(path.read_text())["segments"] if path.exists() else []


def sealed(root):
    return [(each["first_seq"], each["last_seq"]) for each in manifest(root)]


def segments(root):
    return sorted((root / "substrate").glob("*.parquet"))


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


DAMAGE = {
    "a flipped byte": lambda root: flip_a_byte(segments(root)[0]),
    "a lost segment": lambda root: segments(root)[0].unlink(),
    "a cut manifest": lambda root: (root / "substrate" / "manifest.json").write_text('{"format": 1, "str'),
    "a lost manifest": lambda root: (root / "substrate" / "manifest.json").unlink(),
}


def test_the_tail_is_sealed_at_1024_records(append, root):
    append(many(1023))
    assert sealed(root) == []
    append([signal("one more")])
    assert sealed(root) == [(1, 1024)]
    append()
    assert sealed(root) == [(1, 1024)]
    assert manifest(root)[0]["file_sha256"] == hashlib.sha256(segments(root)[0].read_bytes()).hexdigest()
    assert pq.read_table(segments(root)[0])["device_id"].to_pylist() == ["dev"] * 1023 + ["one more"]


def test_or_at_8_mib(root):
    with open_root(root, may_create=True) as log:
        add(log, many(8, "x" * (limits.MIB - 1000)))
        assert sealed(root) == []
        add(log, [signal("y" * 9000)])
        assert sealed(root) == [(1, 9)]


def test_restore_fails_before_a_checkpoint(signals, root):
    signals("demo")
    shutil.rmtree(root / "local")
    failed = signals("restore")
    assert (failed.status, failed.error["code"]) == (3, "signals.nothing-sealed")
    assert not (root / "local").exists()


def test_after_one_it_brings_back_the_same_digest_and_a_signal_is_still_a_duplicate(signals, append, root):
    signals("demo")
    assert signals("checkpoint").result == {"sealed": 39, "upToSeq": 39, "segments": 1, "repaired": 0}
    before = signals("replay").result
    append([signal("never sealed")])
    shutil.rmtree(root / "local")
    assert append().error["code"] == signals("cascade").error["code"] == "signals.needs-restore"
    assert signals("restore").result == {"upToSeq": 39, "segments": 1}
    assert signals("replay").result == before
    assert append().result == {"appended": 0, "deduped": 6, "head": 39}
    assert append([SIX[0] | {"value": 0}]).error["code"] == "signals.conflict"
    assert signals("cascade").result["value"] == 52.5


def test_a_long_tail_becomes_several_segments_that_restore_as_one_log(signals, append, root, monkeypatch):
    monkeypatch.setattr(durable, "_SEGMENT_BYTES", 2000)
    for device in "abcde":
        append(many(10, device))
    signals("checkpoint")
    before = payloads(root)
    shutil.rmtree(root / "local")
    assert signals("restore").result == {"upToSeq": 50, "segments": 3}
    assert payloads(root) == before


def test_restore_never_replaces_a_local_log(signals, append, root):
    append()
    signals("checkpoint")
    append([signal()])
    assert signals("restore").error["code"] == "signals.local-exists"
    assert len(payloads(root)) == 7


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_substrate_fails_restore_and_leaves_nothing_behind(damage, signals, append, root):
    append(many(1024))
    DAMAGE[damage](root)
    shutil.rmtree(root / "local")
    failed = signals("restore")
    assert (failed.status, failed.error["code"]) == (3, "signals.damaged-substrate")
    assert [path.name for path in root.iterdir()] == ["substrate"]
    assert append().error["code"] == "signals.needs-restore"


@pytest.mark.parametrize("damage", DAMAGE)
def test_while_the_local_log_lives_replay_reports_it_and_a_checkpoint_repairs_it(damage, signals, append, root):
    append(many(1024))
    before = signals("replay").result
    DAMAGE[damage](root)
    assert "`meshhub signals checkpoint` writes it again" in signals("replay").error["message"]
    assert signals("checkpoint").result["repaired"] == ("manifest" not in damage)
    shutil.rmtree(root / "local")
    signals("restore")
    assert signals("replay").result == before


def test_a_damaged_segment_never_reaches_a_verdict(signals, append, root):
    append(many(1024))
    flip_a_byte(segments(root)[0])
    assert signals("cascade").error["code"] == "signals.damaged-substrate"


def test_an_old_copy_of_the_local_log_never_writes_over_what_was_sealed(signals, append, root, tmp_path):
    append()
    shutil.copytree(root / "local", tmp_path / "old")
    append(many(1024))
    shutil.rmtree(root / "local")
    (tmp_path / "old").rename(root / "local")
    assert append(many(2000, "other")).error["code"] == "signals.diverged"
    assert sealed(root) == [(1, 1030)]


def test_a_seal_that_was_killed_after_its_manifest_is_taken_up_by_the_next(signals, append, root, tmp_path):
    append()
    shutil.copytree(root / "local", tmp_path / "before the seal")
    signals("checkpoint")
    shutil.rmtree(root / "local")
    (tmp_path / "before the seal").rename(root / "local")
    (root / "substrate" / ".meshhub-0.draft").touch()
    append([signal()])
    assert signals("checkpoint").result["sealed"] == 1
    assert sealed(root) == [(1, 6), (7, 7)]
    assert len(list((root / "substrate").iterdir())) == 3


@pytest.mark.parametrize("name", ["a[1]", "it's *?", "value=7", "é {a,b} 100%#"])
def test_a_root_may_have_any_name(name, cli, tmp_path):
    cli("signals", "demo", "--root", name)
    cli("signals", "checkpoint", "--root", name)
    shutil.copytree(tmp_path / name, tmp_path / "a1")
    shutil.copytree(tmp_path / name, tmp_path / "it's me")
    assert cli("signals", "cascade", "--root", name).out.count("52.5000       6") == 2
