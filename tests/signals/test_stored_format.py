"""`format-1/` was written by the first release. Every later one must open it, and must never write it anew."""

import json
import shutil
from pathlib import Path

import pytest

from meshhub.signals.mesh import Mesh
from meshhub.signals.store.root import open_root
from meshhub.signals.tasks import Tasks
from tests.signals.support import digest_by_the_manual, payloads, sql

# The made-up demo, a completed and a waiting task, and one cascade of every reduction: sealed. Then a run: not sealed.
SEALED, SEALED_DIGEST = 112, "add5e25e8944afa4ec75cce1864f7c465593bf98d854cfc88733c86a86215117"
HEAD, DIGEST = 137, "338bedc71b5478854d67d86d3e8603b817c0edf903da07d93e65871c38f23761"


@pytest.fixture
def root(root):
    return shutil.copytree(Path(__file__).with_name("format-1"), root)


def test_it_opens_with_its_digest_and_goes_on(signals, append, root):
    replayed = signals("replay").result
    assert (replayed["head"], replayed["digest"], digest_by_the_manual(payloads(root))) == (HEAD, DIGEST, DIGEST)
    assert append().result["deduped"] == 6
    assert signals("cascade", "--at", 10).result["value"] == 52.5
    assert signals("cascade").result["value"] == 0.5 * (10 + 40) / 2 + 0.5 * 40
    assert signals("checkpoint").result["segments"] == 2


def test_its_substrate_restores_with_its_tasks(signals, root):
    shutil.rmtree(root / "local")
    assert signals("restore").result["upToSeq"] == SEALED
    assert signals("replay").result["digest"] == SEALED_DIGEST
    with open_root(root) as log:
        tasks = Tasks(Mesh(log))
        assert tasks.get("done").answer["value"] == 52.5
        assert tasks.resume("waiting", 8).answer["value"] == 48.25


def test_a_newer_local_log_is_refused_by_name_and_left_alone(signals, append, root):
    sql(root, "PRAGMA user_version = 2")
    before = (root / "local" / "log.sqlite").read_bytes()
    for refused in (append(), signals("replay"), signals("checkpoint")):
        assert (refused.status, refused.error["code"]) == (3, "signals.store-format")
        assert "has store format 2; this meshhub reads format 1" in refused.error["message"]
    assert (root / "local" / "log.sqlite").read_bytes() == before


def test_so_is_a_newer_substrate(signals, root):
    (root / "substrate" / "manifest.json").write_text(json.dumps({"format": 3, "segments": "another shape"}))
    assert "has store format 3" in signals("checkpoint").error["message"]
    shutil.rmtree(root / "local")
    assert "has store format 3" in signals("restore").error["message"]
