import asyncio
import contextlib
import json
import logging
import os
import signal

import httpx
import pytest

from meshhub.signals.mesh import Mesh
from meshhub.signals.server.metrics import Metrics
from meshhub.signals.server.run import a2a_app
from meshhub.signals.store.log import Log
from meshhub.signals.tasks import Tasks
from tests.signals.support import HEADERS, SIX, TOKEN, jsonl, start


@pytest.fixture(autouse=True)
def _no_settings_from_outside(monkeypatch):
    for name in [name for name in os.environ if name.startswith("NOETL_SIGNAL_MESH")]:
        monkeypatch.delenv(name)


@pytest.fixture
def root(tmp_path):
    return tmp_path / "mesh"


@pytest.fixture
def signals(cli, root):
    """Runs a subcommand on the test's root, with --json."""
    return lambda *arguments: cli("signals", *arguments, "--root", root, "--json")


@pytest.fixture
def append(signals, tmp_path):
    return lambda given=SIX: signals("append", jsonl(tmp_path / "in.jsonl", given))


class InProcess(httpx.BaseTransport):
    def __init__(self, app, runner):
        self.transport, self.runner = httpx.ASGITransport(app), runner

    def handle_request(self, request):
        answer = self.runner.run(self.transport.handle_async_request(request))
        return httpx.Response(answer.status_code, headers=answer.headers, content=self.runner.run(answer.aread()))


@pytest.fixture
def http(caplog):
    """A client with the token, on the routes of a memory store in this process."""
    # As `serve` does. The SDK logs bad requests as sent, and xdist cannot pass on a log with half a surrogate pair.
    caplog.set_level(logging.CRITICAL, "a2a")
    with Log() as log, asyncio.Runner() as runner:
        mesh = Mesh(log)
        app = a2a_app(mesh, Metrics(log, Tasks(mesh), "serve"), TOKEN, pytest.fail)
        yield httpx.Client(transport=InProcess(app, runner), base_url="http://127.0.0.1", headers=HEADERS)


class Server:
    """A real `meshhub signals serve` on loopback."""

    def __init__(self, process):
        self.process = process
        announced = process.stdout.readline()
        assert announced, process.stderr.read()
        self.facts = json.loads(announced)["result"]
        self.url = self.facts.get("a2a")
        self.http = httpx.Client(base_url=self.url or "", headers=HEADERS, timeout=60, trust_env=False)

    def stop(self, number=signal.SIGTERM):
        """Gives the exit status and all that it still printed."""
        self.http.close()
        self.process.send_signal(number)
        printed = "".join(self.process.communicate(timeout=60))
        return self.process.returncode, printed


@pytest.fixture
def serve():
    """Starts a server with settings given as variables: A2A on a free port, unless they say otherwise."""
    with contextlib.ExitStack() as cleanup:

        def started(*flags, **settings):
            settings = {"A2A": "serve", "A2A_ADDR": "127.0.0.1:0", "A2A_TOKEN": TOKEN} | settings
            env = {f"NOETL_SIGNAL_MESH_{name}": str(value) for name, value in settings.items() if value is not None}
            process = cleanup.enter_context(start("serve", "--json", *flags, env=env))
            cleanup.callback(process.kill)
            server = Server(process)
            cleanup.callback(server.http.close)
            return server

        yield started
