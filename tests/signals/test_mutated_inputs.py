"""Valid inputs, changed at random with a seed: the outcome is a result or a coded error, never a traceback."""

import contextlib
import json
import random
import shutil
from collections import Counter

import pytest

from meshhub.common.errors import InputError, UsageError
from meshhub.signals.mesh import Mesh
from meshhub.signals.reading.files import batches_of
from meshhub.signals.replay import replay
from meshhub.signals.store.appending import append_signals
from meshhub.signals.store.log import Log
from meshhub.signals.store.root import open_root, restore
from meshhub.signals.topology import read_topology
from tests.signals.support import SIX, add, message

SCRAPS = [
    *(b"", b"\n", b"\r", b"\0", b"\xff", b'"', b",", b";", b".", b"-", b"{", b"}", b"[", b"]", b"0", b"7", b" "),
    *(b"NaN", b"1e999", b"null", b"true", b"\\ud800", b"\\u0000", b"9" * 30, b"9" * 5000, "é".encode()),
]
ODD_VALUES = [None, True, -1, 0.5, 2**70, 1e300, float("nan"), "", "x" * 300, "\ud800", "\0", [], [[]], {}, {"a": 1}]
TOPOLOGY = b"""threshold = 50.0
agent = [
  { id = "a", tier = 0, reduction = "sum", class = "temp", readings = "latest" },
  { id = "b", tier = 0, reduction = "max", device = "dev-04" },
  { id = "c", tier = 1, reduction = "linear", coefficients = { a = 0.5, b = 2 } },
]"""


def mutated(content, draws):
    for _ in range(draws.randint(1, 2)):
        at = draws.randrange(len(content))
        content = content[:at] + draws.choice(SCRAPS) + content[at + draws.choice([0, 1, 1, 4]) :]
    return content


def with_an_odd_value(document, draws):
    if not isinstance(document, dict | list) or not document or draws.random() < 0.1:
        return draws.choice(ODD_VALUES)
    changed = document.copy()
    key = draws.choice(list(document) if isinstance(document, dict) else range(len(document)))
    changed[key] = with_an_odd_value(document[key], draws)
    return changed


@contextlib.contextmanager
def counted_in(outcomes):
    try:
        yield
        outcomes["result"] += 1
    except (InputError, UsageError):
        outcomes["refused"] += 1


@pytest.mark.parametrize(
    "valid",
    [
        "".join(json.dumps(each) + "\n" for each in SIX[:2]).encode(),
        b'device_id,signal_class,value,device_seq\na,temp,41.5,1\n"b",vibe,"1,234.5",2\nc,temp,-4e2,3\n',
    ],
    ids=["jsonl", "csv"],
)
def test_signal_files(valid, tmp_path):
    draws, outcomes = random.Random(3), Counter()
    for _ in range(400):
        (tmp_path / "in").write_bytes(mutated(valid, draws))
        with Log() as log, counted_in(outcomes):
            append_signals(log, batches_of(tmp_path / "in"))
    assert min(outcomes["result"], outcomes["refused"]) > 10


def test_topologies(tmp_path):
    draws, outcomes = random.Random(4), Counter()
    with Log() as log:
        add(log, SIX)
        for _ in range(400):
            (tmp_path / "in").write_bytes(mutated(TOPOLOGY, draws))
            with counted_in(outcomes):
                Mesh(log, read_topology(tmp_path / "in")).cascade()
        assert replay(log).records == 6 + 22 * outcomes["result"]
    assert min(outcomes["result"], outcomes["refused"]) > 10


@pytest.mark.parametrize("pattern", ["local/log.sqlite", "substrate/manifest.json", "substrate/*.parquet"])
def test_stores_give_the_right_digest_or_none(pattern, signals, root, tmp_path):
    signals("demo")
    signals("checkpoint")
    right, draws, outcomes = signals("replay").result["digest"], random.Random(5), Counter()
    for attempt in range(20):
        copy = shutil.copytree(root, tmp_path / str(attempt))
        path = next(copy.glob(pattern))
        content = bytearray(path.read_bytes())
        content[draws.choice([at for at, byte in enumerate(content) if byte])] ^= 1 << draws.randrange(8)
        path.write_bytes(content)
        with counted_in(outcomes):
            if pattern.startswith("substrate"):
                shutil.rmtree(copy / "local")
                restore(copy)
            with open_root(copy) as log:
                assert replay(log).digest == right
    assert outcomes["refused"] > 5


def call(method, params):
    return "/", {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


@pytest.mark.parametrize(
    ("path", "valid"),
    [
        ("/mesh/signals", SIX[:2]),
        ("/mesh/cascade", {"up_to_seq": 0}),
        ("/a2a/tasks", {"id": "t", "from_agent": "a", "up_to_seq": 0, "protocol_version": "1.0", "needs": "auth"}),
        ("/a2a/tasks/waiting/resume", {"supplied": {"up_to_seq": 10**6}}),
        call("SendMessage", message("m", {"upToSeq": 10**6, "agent": "t0-temp"}, contextId="c")),
        call("GetTask", {"id": "waiting", "historyLength": 1}),
        call("ListTasks", {"pageSize": 5, "pageToken": "9", "contextId": "c", "status": "TASK_STATE_COMPLETED"}),
    ],
    ids=["signals", "cascade", "task", "resume", "SendMessage", "GetTask", "ListTasks"],
)
def test_requests(path, valid, http):
    http.post("/a2a/tasks", json={"id": "waiting", "from_agent": "a", "up_to_seq": 10**6})
    draws = random.Random(6)
    for _ in range(40):
        for body in (mutated(json.dumps(valid).encode(), draws), json.dumps(with_an_odd_value(valid, draws))):
            answer = http.post(path, content=body)
            assert answer.status_code in (200, 400, 409), body
            assert '"code":-32603' not in answer.text, body
    assert http.get("/mesh/replay").status_code == 200
