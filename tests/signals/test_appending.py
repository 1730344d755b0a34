import pytest

from meshhub.common import limits
from meshhub.common.errors import InputError
from meshhub.signals.reading import files
from meshhub.signals.store.log import Log
from tests.signals.support import SIX, add, digest_by_the_manual, jsonl, many, payloads, signal


def test_a_signal_sent_again_writes_nothing_and_answers_with_its_first_seq():
    with Log() as log:
        assert add(log, SIX) == (6, 0, 6, 6)
        assert add(log, [SIX[1]]) == (0, 1, 6, 2)
        assert add(log, [signal("new"), SIX[0], signal("newer"), signal("new")]) == (2, 2, 8, 7)


@pytest.mark.parametrize("change", [{"value": 41.5}, {"signal_class": "vibe"}])
def test_one_sent_again_with_other_content_is_refused_with_all_of_its_file(change, append, root):
    append()
    refused = append([signal("new"), SIX[0] | change])
    assert (refused.status, refused.error["code"], len(payloads(root))) == (3, "signals.conflict", 6)
    assert 'in.jsonl: line 2: device "dev-01" with device_seq 1 is at seq 1 as "temp" 41.0' in refused.error["message"]


def test_a_fault_in_the_last_batch_of_the_last_file_takes_back_everything(signals, root, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_BATCH_BYTES", 1000)
    good, bad = jsonl(tmp_path / "good.jsonl", SIX), jsonl(tmp_path / "bad.jsonl", [*many(50), signal(value=2)])
    assert "line 51: device" in signals("append", good, bad).error["message"]
    assert payloads(root) == {}
    assert signals("append", good, jsonl(bad, many(50)), good).result == {"appended": 56, "deduped": 6, "head": 56}
    assert signals("replay").result["digest"] == digest_by_the_manual(payloads(root))


def test_a_payload_may_take_one_mib_and_no_more():
    rest = len('{"device_id":"","device_seq":1,"kind":"mesh.signal.observed","signal_class":"temp","value":1.0}')
    with Log() as log:
        assert add(log, [signal("x" * (limits.MIB - rest))]).appended == 1
        with pytest.raises(InputError, match=r"payload-too-large.*1,048,577 bytes"):
            add(log, [signal("x" * (limits.MIB - rest + 1))])


def test_odd_values_and_names_come_back_as_they_went_in(signals, append, root):
    given = [signal("a\0b", -0.0), signal("a\0c", 1e300, 2**63 - 1), signal("é'\"😀", 5e-324, 0), signal("007", 1e16)]
    append(given)
    assert [{key: each[key] for key in given[0]} for each in payloads(root).values()] == given
    assert append(given).result["deduped"] == 4
    assert signals("replay").result["digest"] == digest_by_the_manual(payloads(root))


def test_commands_that_read_need_a_root_that_holds_a_log(cli, signals, root):
    for command in ("cascade", "replay", "checkpoint"):
        assert cli("signals", command, "--json").error["code"] == "usage.missing-argument"
        assert signals(command).error["code"] == "signals.no-store"
    assert not root.exists()
