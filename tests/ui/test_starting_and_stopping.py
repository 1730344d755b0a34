import json
import re
import signal
import subprocess

import pytest

from meshhub.common.serving import listen
from tests.support.places import MESHHUB
from tests.support.records import export, record
from tests.ui.serving import Client


def run_until(stop, folder, *options):
    """The token, what the server printed on stdout and on stderr, and its exit status."""
    command = [*MESHHUB, "ui", "hub", "--port", "0", *options]
    with subprocess.Popen(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8"
    ) as server:
        try:
            out = server.stdout.readline()
            port, token = re.search(r"http://127\.0\.0\.1:(\d+)/\?token=([0-9a-f]{32})\b", out).groups()
            assert Client(int(port), token).ids() == ["e"]
        finally:
            server.send_signal(stop)
        return token, out + server.stdout.read(), server.stderr.read(), server.wait()


def test_it_announces_itself_logs_nothing_and_stops_cleanly_with_a_fresh_token_each_time(tmp_path):
    export(tmp_path / "hub" / "a.jsonl", record("a", "e"))
    token, out, err, status = run_until(signal.SIGINT, tmp_path)
    assert re.fullmatch(rf"hub ui: \S+{token}   \(Ctrl\+C to stop\)\ninputs: hub · 1 application\n", out)
    assert (err, status) == ("", 0)
    other_token, out, err, status = run_until(signal.SIGTERM, tmp_path, "--json")
    assert (json.loads(out)["command"], len(err.splitlines()), status) == ("hub", 2, 0)
    assert other_token != token


def test_bad_input_ends_it_before_it_listens(cli, tmp_path):
    export(tmp_path / "a.jsonl", record("a", "e", spend=None))
    outcome = cli("ui", "a.jsonl", "--port", 0, "--json")
    assert (outcome.status, outcome.envelope["command"], outcome.error["code"]) == (3, "hub", "hub.input-schema")


@pytest.mark.parametrize("port", ["-1", "65536", "http"])
def test_a_port_out_of_range_is_a_usage_error(cli, port):
    outcome = cli("ui", "missing", f"--port={port}", "--json")
    assert (outcome.status, outcome.error["code"]) == (2, "usage.option-value")


def test_a_port_in_use_is_named(cli, tmp_path):
    with listen("127.0.0.1", 0) as taken:
        port = taken.getsockname()[1]
        outcome = cli("ui", tmp_path, "--port", port)
    assert (outcome.status, outcome.out) == (2, "")
    assert f"port {port} on 127.0.0.1 is in use" in outcome.err
