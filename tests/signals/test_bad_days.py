"""Real processes, killed, interrupted, starved of disk and run side by side."""

import json
import os
import re
import resource
import signal as process_signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from meshhub.common import limits
from meshhub.signals import fold
from meshhub.signals.store.root import open_root
from tests.signals.support import jsonl, many, payloads, signal, start

# Appends and cascades in turn, seals often, and prints each head that it was told.
WRITER = """
import sys
from pathlib import Path
from meshhub.signals.events import Batch, Signal
from meshhub.signals.mesh import Mesh
from meshhub.signals.store import durable
from meshhub.signals.store.appending import append_signals
from meshhub.signals.store.root import open_root

durable.SEAL_RECORDS = 60
root, name, rounds = sys.argv[1:]
print("ready", flush=True)
sys.stdin.readline()
with open_root(Path(root), may_create=True) as log:
    mesh = Mesh(log)
    for number in range(int(rounds)):
        batch = [Signal(f"{name}-{device}", "temp", float(device), number) for device in range(9)]
        print("signals", append_signals(log, [Batch([*batch, Signal("both", "vibe", 1.0, number)])]).head, flush=True)
        print("verdict", mesh.cascade().verdict.watermark + 29, flush=True)
"""
# Dies by SIGKILL just before the statement that holds the given text.
KILLED_IN_A_CASCADE = """
import os, signal, sys
from pathlib import Path
from meshhub.signals.mesh import Mesh
from meshhub.signals.store.root import open_root

log = open_root(Path(sys.argv[1]))
log.database.execute("PRAGMA cache_size = 1")
log.database.set_trace_callback(lambda statement: sys.argv[2] in statement and os.kill(os.getpid(), signal.SIGKILL))
Mesh(log).cascade()
"""


def writer(root, name, rounds):
    command = [sys.executable, "-c", WRITER, str(root), name, str(rounds)]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    assert process.stdout.readline() == "ready\n"
    return process


def go(process):
    process.stdin.write("\n")
    process.stdin.flush()


def hear_ctrl_c():
    """A shell makes its background jobs deaf to it, and their children inherit that."""
    process_signal.signal(process_signal.SIGINT, process_signal.SIG_DFL)


def shape_of(root):
    """A letter a record: s for a signal, v for a verdict and e for any other event."""
    letters = {"mesh.signal.observed": "s", "mesh.verdict.synthesised": "v"}
    return "".join(letters.get(each["kind"], "e") for each in payloads(root).values())


def test_kill_9_loses_nothing_acknowledged_and_leaves_no_half_cascade(signals, root):
    for attempt, (lines, pause) in enumerate([(1, 0.001), (4, 0), (5, 0.003), (7, 0.008)]):
        with writer(root, f"run{attempt}", 10**9) as process:
            go(process)
            told = [process.stdout.readline() for _ in range(lines)]
            time.sleep(pause)
            process.kill()
            told += process.stdout.readlines()
        shape = shape_of(root)
        assert re.fullmatch("(s{9,10}|e{28}v)+", shape)
        for kind, seq in (line.split() for line in told if line.endswith("\n")):
            assert shape[int(seq) - 1] == kind[0]
        assert signals("replay").result["head"] == len(shape)
    assert signals("checkpoint").result["upToSeq"] == len(shape)


@pytest.mark.parametrize("statement", ["t1-site@", "COMMIT"])
def test_kill_9_in_the_very_middle_of_a_cascade_leaves_none_of_it(statement, signals, append, root):
    append()
    assert (
        subprocess.run([sys.executable, "-c", KILLED_IN_A_CASCADE, root, statement]).returncode
        == -process_signal.SIGKILL
    )
    assert shape_of(root) == "s" * 6
    assert signals("cascade").result["value"] == 52.5


def test_two_processes_start_one_root_and_append_at_once(signals, root):
    with writer(root, "a", 15) as first, writer(root, "b", 15) as second:
        go(first)
        go(second)
        first.stdout.read(), second.stdout.read()
    assert (first.returncode, second.returncode) == (0, 0)
    shape = shape_of(root)
    assert re.fullmatch("(s{9,10}|e{28}v)+", shape)
    assert (shape.count("s"), shape.count("v")) == (15 * (9 + 9 + 1), 30)
    assert signals("replay").result["verdict"]["value"] == (2 * sum(range(9)) + 1) / 19


def test_a_writer_that_never_lets_go_gets_the_others_a_clear_error(signals, append, root, monkeypatch):
    append()
    monkeypatch.setattr(limits, "STORE_WAIT_SECONDS", 0)
    with open_root(root) as log, log.transaction(is_writing=True):
        assert append([signal()]).error["code"] == "signals.store-busy"
        assert signals("replay").result["records"] == 6


@pytest.mark.parametrize(("number", "status"), [(process_signal.SIGINT, 130), (process_signal.SIGKILL, -9)])
def test_an_append_that_is_stopped_half_way_leaves_the_log_as_it_was(number, status, append, root):
    append()
    with start("append", "-", "--root", root, stdin=subprocess.PIPE, preexec_fn=hear_ctrl_c) as process:
        # More than a batch and a pipe hold, so some of it is already in the transaction.
        process.stdin.write("".join(json.dumps(each) + "\n" for each in many(1000, "x" * 10_000)))
        process.stdin.flush()
        process.send_signal(number)
        assert process.communicate()[1] == ("interrupted\n" if status == 130 else "")
    assert process.returncode == status
    assert append([signal()]).result["head"] == 7


def test_ctrl_c_within_a_query_is_an_interruption_and_no_fault(cli, append, root, monkeypatch):
    def long_query(**_):
        process_signal.setitimer(process_signal.ITIMER_REAL, 0.1)
        # DuckDB lets a worker thread finish its task before it gives up, so there is none.
        return "SET threads = 1; SELECT sum(hash(range)) FROM range(10_000_000_000) WHERE $source IS NOT NULL"

    append()
    monkeypatch.setattr(fold, "_SUMS", SimpleNamespace(format=long_query))
    before = process_signal.signal(process_signal.SIGALRM, process_signal.default_int_handler)
    try:
        stopped = cli("signals", "cascade", "--root", root)
    finally:
        process_signal.signal(process_signal.SIGALRM, before)
    assert (stopped.status, stopped.err, shape_of(root)) == (130, "interrupted\n", "s" * 6)


def test_a_log_in_a_folder_that_cannot_be_written_is_replayed_but_not_changed(signals, root, monkeypatch):
    signals("demo")
    # Modes do not bind the superuser, so the answer of a read-only mount is given here.
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK and Path(path).exists())
    assert signals("replay").result["records"] == 39
    assert signals("cascade").error["code"] == "hub.output-unwritable"


def test_a_full_disk_is_one_line_and_the_next_run_works(signals, append, root, tmp_path):
    append()
    big = jsonl(tmp_path / "big.jsonl", many(5000))

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    process = start("append", big, "--root", root, preexec_fn=little_room)
    out, err = process.communicate()
    assert (process.returncode, out, err.count("\n")) == (2, "", 1)
    assert err.startswith("[hub.output-unwritable] cannot write")
    assert signals("append", big).result == {"appended": 5000, "deduped": 0, "head": 5006}


def test_a_substrate_that_cannot_be_written_does_not_take_back_an_append(signals, append, root):
    append()
    (root / "substrate").touch()
    done = append(many(1024))
    assert done.result["head"] == 1030
    assert "not sealed yet" in done.envelope["warnings"][0]
    assert signals("checkpoint").error["code"] == "hub.output-unwritable"
    (root / "substrate").unlink()
    assert signals("checkpoint").result["sealed"] == 1030


def test_a_root_that_cannot_be_a_folder_is_a_coded_error(append, root):
    root.touch()
    assert append().error["code"] == "usage.option-value"
    root.unlink()
    root.symlink_to(root)
    assert append().error["code"] == "hub.output-unwritable"


def test_a_closed_pipe_is_no_failure():
    reading, writing = os.pipe()
    os.close(reading)
    process = start("demo", stdout=writing)
    os.close(writing)
    assert (process.communicate()[1], process.returncode) == ("", 0)


def test_control_characters_never_reach_the_terminal(cli, append, root, tmp_path):
    (tmp_path / "t.toml").write_text('threshold=1\nagent=[{id="\\u001b[2J",tier=0,reduction="max",class="\\u009b"}]')
    append([signal("\x1b]0;x\x07", kind="\x1b[31m\u202e")])
    outcomes = [
        append([signal("\x1b]0;x\x07")]),
        cli("signals", "cascade", "--root", root, "--topology", "t.toml"),
        cli("signals", "demo", "--topology", "t.toml"),
    ]
    for outcome in outcomes:
        assert "1b" in outcome.out + outcome.err
        assert (outcome.out + outcome.err).replace("\n", "").isprintable()
