"""What `meshhub show` prints, where, and with what exit status."""

import json
import os
import pty
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support.declared import eval_run, save, snapshot, workflow
from tests.support.loading import command_after, line, long_load, wait_until, written
from tests.support.places import DEMO, MESHHUB, SHARED, needs_shared
from tests.support.records import call, export, record, step


@pytest.fixture
def small_hub():
    save(Path("hub/1.json"), snapshot("shop", "1.10.0", workflows=[workflow("a"), workflow("b")]))
    save(Path("hub/2.json"), snapshot("shop", "1.9.0"))
    save(Path("hub/3.json"), eval_run("shop"))
    first = record("shop", "1", toolCalls=[call("j", ("bank", "9")), call("k", ("post", "9"))])
    export(Path("hub/4.jsonl"), first, first, record("shop", "2", seconds=None, steps=[step()] * 50))
    return "hub"


def test_the_summary(cli, small_hub):
    shown = cli("show", small_hub)
    assert (shown.status, shown.err) == (0, "")
    assert shown.out.splitlines()[:3] == [
        "hub: 3 applications · 2 workflows · 2 observed cross-service edges",
        "1 execution tree across applications · 1 crystallization candidate",
        "snapshots 2 · eval runs 1 · kept executions 2",
    ]


def test_with_json_stdout_holds_one_envelope_without_nulls(cli, small_hub):
    shown = cli("show", small_hub, "--json")
    assert shown.envelope | {"result": 0} == {"schema": 1, "ok": True, "command": "hub", "result": 0, "warnings": []}
    assert set(shown.result) >= {"applications", "inputs", "edges", "trees", "radar", "health", "federation"}
    assert (set(shown.result["edges"]), "null" in shown.out) == ({"observed", "declared"}, False)
    assert set(shown.result["federation"]) >= {"problems", "undeclared", "unstableReach"}
    assert shown.result["applications"] == [
        {"name": "shop", "version": "1.10.0", "file": "hub/1.json"},
        {"name": "shop", "version": "1.9.0", "file": "hub/2.json"},
    ]
    assert [shown.result["inputs"][key] for key in ("describe", "evalRuns", "records", "duplicates")] == [2, 1, 2, 1]
    assert shown.err.startswith("hub: 3 applications")


def test_bad_input_is_one_line_and_exit_3(cli):
    written("bad.jsonl", line() + line(executionId=1))
    error = {"code": "hub.input-schema", "message": "bad.jsonl: line 2.executionId is not a string"}
    report = written("mesh.html", b"the last good page")
    plain, as_json = cli("show", "bad.jsonl", "--html", report), cli("show", "bad.jsonl", "--json")
    assert (plain.status, plain.out, plain.err) == (3, "", "[{code}] {message}\n".format(**error))
    assert (as_json.status, as_json.envelope) == (3, {"schema": 1, "ok": False, "command": "hub", "error": error})
    assert report.read_bytes() == b"the last good page"


@pytest.mark.parametrize(
    ("arguments", "code", "named"),
    [
        ("", "usage.missing-argument", "PATH"),
        (". --nope", "usage.unknown-option", "--nope"),
        (". --since", "usage.option-value", "--since"),
        (". --since yesterday", "usage.option-value", "--since"),
        (". --until 2026-10-16T09:00:00", "usage.option-value", "without a zone"),
        (". --since 2026-10-16 --until 2026-10-16", "usage.option-value", "is not before --until"),
        (". --threads 0", "usage.option-value", "--threads"),
        (". --threads two", "usage.option-value", "--threads"),
        (". --memory-limit lots", "usage.option-value", "--memory-limit"),
        (". --memory-limit 1MB", "usage.option-value", "at least 256MB"),
    ],
)
def test_a_usage_error_is_exit_2_and_an_envelope_too(cli, arguments, code, named):
    shown = cli("show", "--json", *arguments.split())
    assert (shown.status, shown.envelope["command"], shown.error["code"]) == (2, "hub", code)
    assert named in shown.error["message"]


def test_control_characters_in_names_do_not_reach_the_terminal(cli):
    written("a\x1b[2J.jsonl", b"oops\n")
    assert cli("show", ".").err == "[hub.input-schema] a\\x1b[2J.jsonl: line 1 is not JSON\n"


def test_a_terminal_that_is_not_utf8(small_hub):
    environment = os.environ | {"PYTHONIOENCODING": "cp1251"}
    export(Path("hub/5.jsonl"), record("日本", "1"))
    screen, terminal = pty.openpty()
    done = subprocess.run([*MESHHUB, "show", small_hub], env=environment, stdout=terminal, stderr=subprocess.PIPE)
    shown = os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert (done.returncode, done.stderr) == (0, b"")
    assert shown.decode("cp1251").startswith("hub: 4 applications · ")


def test_a_pipe_gets_utf8_in_any_locale(cli):
    export(Path("a.jsonl"), record("日本é", "1", steps=[step()]))
    environment = os.environ | {"PYTHONIOENCODING": "latin-1"}
    done = subprocess.run([*MESHHUB, "radar", "a.jsonl", "--format", "csv"], env=environment, capture_output=True)
    assert "日本é,flow,agent".encode() in done.stdout


@pytest.mark.parametrize("closing", [">&-", "2>&-"])
def test_a_stream_that_the_caller_closed(small_hub, closing):
    command = ["sh", "-c", f'"$@" {closing}', "sh", *MESHHUB, "show", small_hub, "--html", "mesh.html"]
    done = subprocess.run(command, capture_output=True)
    assert (done.returncode, done.stderr, Path("mesh.html").exists()) == (0, b"", True)


def test_ctrl_c_during_the_first_imports():
    written("typer.py", b"import signal; signal.default_int_handler(signal.SIGINT, None)")
    done = subprocess.run([*MESHHUB, "--version"], env=os.environ | {"PYTHONPATH": "."}, capture_output=True)
    assert (done.returncode, done.stderr) == (130, b"interrupted\n")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_a_cap_of_2_gb_on_the_address_space(cli):
    capped = "import resource; resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9,) * 2)"
    command = command_after(capped, "show", DEMO, "--html", "mesh.html", "--no-cache", "--threads", "2")
    done = subprocess.run(command, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


def test_an_option_is_not_taken_for_a_missing_value(cli, small_hub):
    outcome = cli("show", small_hub, "--html", "--json")
    message = "--html needs a value, but the option --json follows it"
    assert (outcome.status, outcome.error) == (2, {"code": "usage.option-value", "message": message})
    assert cli("signals", "demo", "--root", "--json").status == 2
    assert not Path("--json").exists()
    assert cli("show", small_hub, "--exclude=--json", "--no-cache", "--json").status == 0


@pytest.mark.parametrize("command", [("show", "--html"), ("export", "--out"), ("sql", "-c", "select 1", "--out")])
def test_a_folders_name_does_not_become_a_file(cli, small_hub, command):
    outcome = cli(*command, "site/", small_hub)
    assert (outcome.status, Path("site").exists()) == (2, False)
    assert "needs the name of a file, not 'site/'" in outcome.err


def test_a_pipe_that_nobody_reads(small_hub):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*MESHHUB, "show", small_hub], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_long_load_shows_a_progress_bar_on_a_terminal():
    screen, terminal = pty.openpty()
    seen = bytearray()

    def has_bar():
        seen.extend(os.read(screen, 4096) if select.select([screen], [], [], 0)[0] else b"")
        return b"reading" in seen and b"%" in seen

    with long_load("--no-cache", stderr=terminal) as process:
        wait_until(has_bar)
        process.send_signal(signal.SIGINT)
        wait_until(lambda: has_bar() and process.poll() is not None)  # a terminal that nobody reads would block it
        assert process.communicate()[0] == b""
    os.close(screen)
    os.close(terminal)


def test_a_long_load_shows_no_bar_in_a_log():
    with long_load("--no-cache") as process:
        time.sleep(0.8)  # longer than a bar waits
        process.send_signal(signal.SIGINT)
        assert process.communicate() == (b"", b"interrupted\n")


def pruned(found, like):
    """`found` with only the keys that `like` has, and its numbers to within 1e-9."""
    if isinstance(like, dict):
        return {key: pruned(found[key], like[key]) for key in like}
    if isinstance(like, list):
        return [pruned(*pair) for pair in zip(found, like, strict=True)]
    return pytest.approx(found, abs=1e-9) if isinstance(found, float) else found


@needs_shared
def test_the_worked_example(cli):
    expected = json.loads((SHARED / "examples/expected.json").read_bytes())
    result = cli("show", SHARED / "real/compatible", SHARED / "examples/records", "--json").result
    result["health"] = [each for each in result["health"] if "records" in each]
    assert pruned(result, expected) == expected
    assert result["federation"]["problems"] == []


@needs_shared
def test_the_published_breaking_change_is_reported_with_exit_0(cli):
    shown = cli("show", SHARED / "real/compatible/triage.describe.json", SHARED / "real/breaking", "--json")
    assert shown.status == 0
    assert [each["message"] for each in shown.result["federation"]["problems"]] == [
        'input BillingInquiryDto: field "accountRegion" is now required; the sender does not send it',
        "catalog-application › catalog-mcp lookup-sku-tool: no such export",
    ]
