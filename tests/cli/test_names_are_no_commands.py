"""CI runners obey `##[…]` anywhere in a line, and `::…::` at its start. A name stays text all the same."""

import re
from pathlib import Path

import pytest

from tests.support.declared import a2a_export, a2a_import, fields, snapshot
from tests.support.records import record, step

NAME = "::error::a ###[error]b\n::error::c\r##vso[task.complete]d ##teamcity[message]"
OBEYED = re.compile(r"##(vso|teamcity)?\[|^\s*::.*::", re.MULTILINE)
FORMS = [("check", "--format", form) for form in ("text", "markdown", "junit")]
OTHERS = ("show", "radar", "verdict", "validate", "failures", "spend")


@pytest.fixture
def hub(write):
    consumer = snapshot(NAME, imports=[a2a_import("bank", client=NAME, sends=fields(**{NAME: {"const": NAME}}))])
    producer = snapshot("bank", exports=[a2a_export(accepts=fields(**{NAME: {"type": "number"}}))])
    ran = record(NAME, "e", NAME, status="failed", error={"code": NAME}, usd=1, steps=[step(NAME)])
    return write(consumer, producer, ran, to="##[error]hub")


@pytest.mark.parametrize(
    "command",
    [
        *FORMS,
        *((name,) for name in OTHERS),
        ("check", "--json"),
        ("radar", "--format", "csv"),
        ("check", f"--{NAME}"),
        ("check", NAME, "--json"),
        ("radar", "--step", f"{NAME}s"),
    ],
)
def test_no_line_is_a_command(cli, hub, command):
    outcome = cli(command[0], hub, *command[1:])
    said = f"{outcome.out}\n{outcome.err}"
    assert OBEYED.search(said) is None
    assert "error" in said or command == ("validate",)


def test_annotations_are_the_only_commands_and_json_keeps_the_name(cli, hub):
    lines = cli("check", hub, "--format", "github").out.splitlines()
    assert [line.split("title=")[1].split("::")[0] for line in lines] == [
        "meshhub check",
        "federation.incompatible-schema",
    ]
    assert not any(OBEYED.search(line[1:]) for line in lines)
    assert cli("check", hub, "--json").result["findings"][0]["application"] == NAME


def test_a_fault_in_a_file_quotes_no_command(cli):
    Path("##[error].json").write_text('{"kind": "##[error]\\n::error::"}')
    outcome = cli("show", ".")
    assert (outcome.status, OBEYED.search(outcome.err)) == (3, None)
