"""Everything is off until it is asked for, and nothing but the metrics is open to all."""

import socket
import subprocess
import sys
import time

import httpx
import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

from meshhub.common import limits
from meshhub.common.version import VERSION
from tests.signals.support import SIX, TOKEN, head_of, message, rpc, signal

CARD = "/.well-known/agent-card.json"
GUARDED = [
    *(("GET", path) for path in (CARD, "/a2a/tasks/t", "/mesh/replay")),
    *(("POST", path) for path in ("/", "/a2a/tasks", "/a2a/tasks/t/resume", "/mesh/signals", "/mesh/cascade")),
]
COUNTERS = [
    "a2a_card_served_total",
    "a2a_card_refused_total unauthenticated",
    "a2a_version_refused_total",
    *(f"a2a_task_total {outcome}" for outcome in ("submitted", "completed", "interrupted", "refused-terminal")),
    *(
        f"store_{name} {store}"
        for store in ("memory", "ehdb")
        for name in (
            *("append_total appended", "append_total deduped", "read_total", "records_read_total", "checkpoint_total"),
            *("refused_total payload-too-large", "refused_total engine", "refused_total codec"),
        )
    ),
]
A2A_ON = ("--a2a", "serve", "--a2a-addr", "127.0.0.1:0")


def series(page):
    """By name and the values of its labels, in the order of their keys."""
    samples = [sample for family in text_string_to_metric_families(page.text) for sample in family.samples]
    assert len(samples) == 24
    return {
        " ".join([each.name.removeprefix("signal_mesh_"), *dict(sorted(each.labels.items())).values()]): each.value
        for each in samples
    }


def ports_of(server):
    return {each.laddr.port for each in psutil.Process(server.process.pid).net_connections() if each.status == "LISTEN"}


@pytest.mark.parametrize(
    ("flags", "code", "said"),
    [
        ((), "signals.nothing-to-serve", "NOETL_SIGNAL_MESH_METRICS_ADDR"),
        (("--a2a", "on", "--a2a-token", TOKEN), "signals.nothing-to-serve", "(NOETL_SIGNAL_MESH_A2A) to serve"),
        (A2A_ON, "signals.no-token", "NOETL_SIGNAL_MESH_A2A_TOKEN_FILE"),
        ((*A2A_ON, "--a2a-token", " "), "signals.no-token", "never served without"),
        ((*A2A_ON, "--a2a-token-file", "absent"), "signals.no-token", "absent does not exist"),
        ((*A2A_ON, "--a2a-token", "two words"), "usage.option-value", "one word"),
        (("--metrics-addr", "127.0.0.1:0", "--store", "ehdb"), "usage.missing-argument", "_STORE_ROOT"),
        (("--metrics-addr", "9090"), "usage.option-value", "is not HOST:PORT"),
        (("--metrics-addr", "127.0.0.1:0", "--checkpoint-secs", "nan"), "usage.option-value", "_CHECKPOINT_SECS"),
    ],
)
def test_without_its_settings_no_listener_is_opened(flags, code, said, cli, monkeypatch):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("a listener was opened"))
    refused = cli("signals", "serve", *flags, "--json")
    assert (refused.status, refused.error["code"]) == (2, code)
    assert said in refused.error["message"]


def test_a_port_in_use_is_a_clear_error(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = cli("signals", "serve", "--metrics-addr", f"127.0.0.1:{taken.getsockname()[1]}", "--json")
    assert (refused.status, refused.error["code"]) == (2, "hub.port-in-use")


def test_without_the_extra_serve_says_how_to_install_it_and_the_rest_works():
    script = """
import sys
sys.modules.update(a2a=None, prometheus_client=None)
from meshhub.cli.main import main
sys.exit(main(["signals", "demo"]) or main(["signals", "serve", "--metrics-addr", "127.0.0.1:0"]))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert (done.returncode, "52.5000, true" in done.stdout) == (2, True)
    assert "pip install '.[a2a]'" in done.stderr


def test_the_metrics_listener_alone_has_no_other_route_and_a_root_alone_selects_no_store(serve, root):
    server = serve(A2A=None, METRICS_ADDR="127.0.0.1:0", STORE_ROOT=root)
    url = httpx.URL(server.facts["metrics"])
    assert (ports_of(server), server.facts["store"], root.exists()) == ({url.port}, "memory", False)
    assert series(server.http.get(url))[f"build_info off 1.0 {VERSION}"] == 1
    assert {server.http.request(method, url.join(path)).status_code for method, path in GUARDED} == {404}
    assert server.stop() == (0, "warning: the store is not ehdb, so the log is in memory and ends with this process\n")


def test_every_guarded_route_answers_401_before_it_reads_the_body(serve, tmp_path):
    (tmp_path / "token").write_text(f"\ufeff{TOKEN}\r\n")
    server = serve(A2A_TOKEN=None, A2A_TOKEN_FILE=tmp_path / "token")
    port = httpx.URL(server.url).port
    assert ports_of(server) == {port}
    with httpx.Client(base_url=server.url, trust_env=False) as stranger:
        for header in (None, "Bearer", f"Bearer {TOKEN}x", f"Basic {TOKEN}", TOKEN, "Bearer é".encode()):
            for method, path in GUARDED:
                answer = stranger.request(method, path, json=SIX, headers={"Authorization": header} if header else {})
                assert (answer.status_code, answer.headers["www-authenticate"]) == (401, "Bearer")
        assert series(stranger.get("/metrics"))["a2a_card_refused_total unauthenticated"] == 6
    for token, status in (("wrong", b"401"), (TOKEN, b"413")):
        with socket.create_connection(("127.0.0.1", port), timeout=60) as raw:
            head = f"POST /mesh/signals HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {token}\r\nContent-Length: {10**9}"
            raw.sendall(f"{head}\r\n\r\n".encode())
            assert raw.recv(12).split()[1] == status
    unannounced = iter([b" " * limits.REQUEST_BODY_BYTES, b"{}"])
    assert server.http.post("/mesh/cascade", content=unannounced).status_code == 413
    assert "error" in server.http.post("/", content=b'{"id": "\\u001b[2J", "method": 1}').json()
    assert head_of(server.http) == 0
    assert server.stop() == (0, "")


def test_all_24_series_exist_from_the_start_on_both_listeners_and_then_count(serve, root):
    server = serve(METRICS_ADDR="127.0.0.1:0", STORE="ehdb", STORE_ROOT=root)
    http, at_start = server.http, dict.fromkeys(COUNTERS, 0) | {f"build_info serve 1.0 {VERSION}": 1}
    assert series(http.get("/metrics")) == series(http.get(server.facts["metrics"])) == at_start
    http.get(CARD)
    for sent in (SIX, SIX[:2], SIX[0] | {"value": 0}, {}, signal("x" * limits.MIB)):
        http.post("/mesh/signals", json=sent)
    http.post("/a2a/tasks", json={"id": "t", "from_agent": "ci", "up_to_seq": 6, "needs": "input"})
    for _ in range(2):
        http.post("/a2a/tasks/t/resume", json={"supplied": "x"})
    http.post("/a2a/tasks", json={"protocol_version": "2.0"})
    rpc(http, "SendMessage", message("m"), headers={"A2A-Version": "2.0"})
    assert (
        series(http.get("/metrics"))
        == series(http.get(server.facts["metrics"]))
        == at_start
        | {
            "a2a_card_served_total": 1,
            "a2a_version_refused_total": 2,
            **{name: 1 for name in COUNTERS if name.startswith("a2a_task_total")},
            **{name: 1 for name in COUNTERS if name.startswith("store_refused_total") and name.endswith("ehdb")},
            "store_append_total appended ehdb": 6 + 4 + 29,
            "store_append_total deduped ehdb": 2,
            "store_read_total ehdb": 1,
            "store_records_read_total ehdb": 6,
        }
    )


def test_a_timer_takes_checkpoints_while_other_processes_share_the_log(serve, append, root):
    server = serve("--root", root, "--checkpoint-secs", 0.05)
    append()
    assert server.http.post("/mesh/cascade").json()["value"] == 52.5
    deadline, manifest = time.monotonic() + 60, root / "substrate" / "manifest.json"
    while not (manifest.exists() and series(server.http.get("/metrics"))["store_checkpoint_total ehdb"]):
        assert time.monotonic() < deadline
        time.sleep(0.02)
