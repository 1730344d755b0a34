import json
import os
import re
import shlex
import shutil
import subprocess
import textwrap
from pathlib import Path

import pytest

from tests.support.places import DEMO, MESHHUB, ROOT

GATE, CI = ((ROOT / "docs" / name).read_text("utf-8") for name in ("gate.md", "ci.md"))
REFERENCE = "".join((ROOT / "docs" / name).read_text("utf-8") for name in ("comparing.md", "bill.md"))


@pytest.fixture
def repository(cli):
    """As the recipe's first step leaves it, with billing 1.9.0 deployed."""
    shutil.copytree(DEMO, "artifacts")
    Path("artifacts/billing/describe-1.10.0.json").rename("candidate.json")
    Path("meshhub.toml").write_text(re.search(r"```toml\n(.*?)```", GATE, re.DOTALL)[1])


def on_this_disk(commands):
    """With a folder in the place of the bucket. The tests of buckets run the nightly commands against an S3 server."""
    local = commands.replace("s3://bucket/history", "artifacts")
    assert "://" not in local
    return local


def test_the_nightly_job_is_that_of_the_history():
    nightly = re.findall(r"- run: (meshhub .*)", CI)
    assert len(nightly) == 2 and all(each in (ROOT / "docs/history.md").read_text("utf-8") for each in nightly)


def test_the_ci_recipe_gates_and_summarises(repository):
    Path("meshhub.toml").write_text(Path("meshhub.toml").read_text().partition("[[accept]]")[0])
    steps = [
        subprocess.run(
            on_this_disk(command).replace("meshhub", shlex.join(MESHHUB), 1),
            shell=True,
            capture_output=True,
            env=os.environ | {"GITHUB_STEP_SUMMARY": "summary.md"},
        )
        for command in re.findall(r"run: (meshhub check .*)", CI)
    ]
    assert [step.returncode for step in steps] == [5, 5]
    assert b"::error file=artifacts/support-desk/describe-3.4.0.json" in steps[0].stdout
    assert "accountRegion" in Path("summary.md").read_text("utf-8")


def test_the_ci_recipe_comments_on_a_gate_that_fails(repository):
    Path("meshhub.toml").write_text("")
    step = on_this_disk(textwrap.dedent(re.search(r"run: \|\n( +meshhub .*\n +gh .*)", CI)[1]))
    stand_ins = f'meshhub() {{ {shlex.join(MESHHUB)} "$@"; }}; gh() {{ echo "$1 $2 $3"; cat "$5"; }}; NUMBER=7'
    posted = subprocess.run(["bash", "-ec", f"{stand_ins}\n{step}"], capture_output=True, check=True).stdout
    assert posted.startswith(b"pr comment 7\n### meshhub check")
    assert b"accountRegion" in posted


def test_the_ci_recipe_works_with_only_traces_and_a_tool_list(cli):
    def run(pattern):
        command = re.search(pattern, CI, re.MULTILINE)[1].replace("s3://bucket/history", "history")
        return cli(*shlex.split(command.replace("s3://bucket/", "")), "--now", "2026-10-19")

    def write_candidate(folder, version):
        tools = json.loads((ROOT / f"fixtures/tools/{folder}/shipping@{version}.json").read_text())
        Path("candidate.json").write_text(json.dumps(tools | {"serverInfo": {"name": "shipping", "version": version}}))

    shutil.copytree(ROOT / "fixtures/traces", "traces")
    Path("meshhub.toml").write_text("")
    assert run(r"^meshhub (ingest s3.*)").status == 0
    write_candidate("deployed", "0.8.1")
    assert run(r"^meshhub (ingest candidate.*)").status == 0

    write_candidate("next", "0.9.0")
    gate = run(r"run: meshhub (check .* github)")
    assert gate.status == 5 and "interface.incompatible-input" in gate.out
    canary = run(r"^meshhub (check .* --canary .*)")
    assert canary.status == 5 and "FAILED [check.canary] storefront" in canary.out


def test_the_example_settings_accept_what_they_name(repository, cli):
    options = ("--candidate", "candidate.json", "--config", "meshhub.toml", "--now", "2026-10-20", "--json")
    outcome = cli("check", "artifacts", *options)
    assert (outcome.status, outcome.result["counts"]["accepted"]) == (0, 2)


@pytest.mark.parametrize("command", re.findall(r"^meshhub (.*)", REFERENCE, re.MULTILINE))
def test_the_examples_run_on_the_demo(cli, monkeypatch, command):
    monkeypatch.chdir(ROOT)
    outcome = cli(*shlex.split(command))
    assert outcome.status == 0
    assert len(outcome.out.splitlines()) > 3
