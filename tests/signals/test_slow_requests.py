"""A request that takes long must hold up neither the others nor a stop."""

import signal as process_signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from starlette.testclient import TestClient

from meshhub.signals import replay
from meshhub.signals.mesh import Mesh
from meshhub.signals.server.metrics import Metrics
from meshhub.signals.server.run import a2a_app
from meshhub.signals.store.root import open_log
from meshhub.signals.tasks import Tasks
from tests.signals.support import HEADERS, SIX, TOKEN, many


@pytest.mark.parametrize("is_durable", [False, True])
def test_signals_are_appended_and_sealed_in_the_middle_of_a_replay(is_durable, root, monkeypatch):
    has_begun, may_go_on, derive = threading.Event(), threading.Event(), replay.derive

    def derive_slowly(*arguments, **options):
        has_begun.set()
        assert may_go_on.wait(20), "the append waited for the replay"
        return derive(*arguments, **options)

    with open_log(root if is_durable else None, may_create=True) as log, ThreadPoolExecutor() as pool:
        mesh = Mesh(log)
        http = TestClient(a2a_app(mesh, Metrics(log, Tasks(mesh), "serve"), TOKEN, pytest.fail), headers=HEADERS)
        for device in ("a", "b"):
            http.post("/mesh/signals", json=SIX + many(2, device))
            http.post("/mesh/cascade")
        before = http.get("/mesh/replay").json()
        monkeypatch.setattr(replay, "derive", derive_slowly)
        replaying = pool.submit(http.get, "/mesh/replay")
        assert has_begun.wait(20)
        assert http.post("/mesh/signals", json=many(1100)).json()["head"] == before["head"] + 1100
        may_go_on.set()
        assert replaying.result().json() == before
        assert http.get("/mesh/replay").json()["records"] == before["head"] + 1100


@pytest.mark.parametrize("is_impatient", [pytest.param(False, marks=pytest.mark.long), True])
def test_a_stalled_upload_is_cut_off_in_silence_at_a_stop(is_impatient, serve, root):
    server = serve("--root", root)
    head = f"POST /mesh/signals HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {TOKEN}\r\nContent-Length: 99\r\n"
    with socket.create_connection(("127.0.0.1", httpx.URL(server.url).port), timeout=60) as stalled:
        stalled.sendall(f"{head}Expect: 100-continue\r\n\r\n[".encode())
        assert b" 100 " in stalled.recv(99)  # so the server is waiting for the body
        if is_impatient:
            server.process.send_signal(process_signal.SIGTERM)
            with pytest.raises(httpx.TransportError):
                while True:
                    server.http.get("/metrics")
        assert server.stop(process_signal.SIGINT) == (0, "")
