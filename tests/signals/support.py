"""Made-up signals, and ways to reach into a root as a user with `sqlite3` could."""

import contextlib
import hashlib
import json
import os
import sqlite3
import subprocess

from meshhub.signals.events import Batch, Signal
from meshhub.signals.mesh import Mesh
from meshhub.signals.store.appending import append_signals
from meshhub.signals.store.log import Log
from meshhub.signals.topology import topology_of
from tests.support.places import MESHHUB

TOKEN = "made-up-token"
HEADERS = {"Authorization": f"Bearer {TOKEN}", "A2A-Version": "1.0"}
SIX = [
    {"device_id": f"dev-{number:02}", "signal_class": kind, "value": value, "device_seq": 1}
    for number, (kind, value) in enumerate(
        [("temp", 41), ("temp", 47), ("temp", 44), ("vibe", 61), ("vibe", 59), ("vibe", 63)], 1
    )
]


def signal(device="dev", value=1.0, device_seq=1, kind="temp"):
    return {"device_id": device, "signal_class": kind, "value": value, "device_seq": device_seq}


def many(count, device="dev", value=1.0):
    return [signal(device, value, number) for number in range(count)]


def jsonl(path, signals):
    path.write_text("".join(json.dumps(each) + "\n" for each in signals))
    return path


def add(log, signals):
    return append_signals(log, [Batch([Signal(**each | {"value": float(each["value"])}) for each in signals])])


def agent(name, tier=0, reduction="weighted-mean", **more):
    return {"id": name, "tier": tier, "reduction": reduction} | {key.rstrip("_"): each for key, each in more.items()}


def topology(*agents, threshold=50.0):
    return topology_of({"threshold": threshold, "agent": list(agents)}, "test")


def cascade_of(signals, *agents, threshold=50.0):
    with Log() as log:
        add(log, signals)
        return Mesh(log, topology(*agents, threshold=threshold) if agents else None).cascade()


def sql(root, statement, *parameters):
    with contextlib.closing(sqlite3.connect(root / "local" / "log.sqlite", isolation_level=None)) as database:
        return database.execute(statement, parameters).fetchall()


def payloads(root):
    """Of every record, by `seq`."""
    return {
        seq: json.loads(payload) if payload else signal(device, value, number, kind) | {"kind": "mesh.signal.observed"}
        for seq, device, kind, value, number, payload in sql(root, "SELECT * FROM events ORDER BY seq")
    }


def digest_by_the_manual(by_seq):
    records = ({"seq": seq, "stream": "mesh-1", "payload": payload} for seq, payload in by_seq.items())
    lines = (json.dumps(record, sort_keys=True, separators=(",", ":")) + "\n" for record in records)
    return hashlib.sha256("".join(lines).encode()).hexdigest()


def cover_tracks(root):
    """Makes the log's own checksums agree with whatever its records now say."""
    found = payloads(root)
    for first, last in sql(root, "SELECT first_seq, last_seq FROM spans"):
        digest = digest_by_the_manual({seq: each for seq, each in found.items() if first <= seq <= last})
        sql(root, "UPDATE spans SET digest = ? WHERE last_seq = ?", digest, last)


def rpc(http, method, params, **options):
    return http.post("/", json={"jsonrpc": "2.0", "id": 1, "method": method, "params": params}, **options).json()


def message(message_id, data=None, **more):
    part = {"text": "a verdict, please"} if data is None else {"data": data}
    return {"message": {"messageId": message_id, "role": "ROLE_USER", "parts": [part]} | more}


def head_of(http):
    return http.get("/mesh/replay").json()["head"]


def start(*arguments, env=None, **options):
    """`meshhub signals` as a process of its own."""
    command = [*MESHHUB, "signals", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, env=os.environ | (env or {}), **pipes | options)
