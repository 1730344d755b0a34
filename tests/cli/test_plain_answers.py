"""The terminal answers a newcomer's first questions, and names only what the inputs have."""

from pathlib import Path

import pytest

from tests.support.records import call, export, record
from tests.support.spans import chat, span, trace, traces_file


def test_show_counts_every_request_and_spend_says_how_to_price_a_model(cli):
    crossing = trace("desk", span(1), span(2, 1, service="billing"), span(3, 2, chat(100), service="billing"))
    file = traces_file(Path("spans.jsonl"), crossing, trace("alone", span(1)))
    assert cli("show", file).out.startswith("hub: 3 applications · 2 requests · 3 executions (")
    spend = cli("spend", file).out
    assert "calls of house-model." in spend and '[prices."house-model"]' in spend


def test_show_lists_the_failing_and_then_the_busiest_edges_and_nothing_that_records_lack(cli):
    calls = [call(f"{to}-{each}", (f"app{to:02}", f"{to}-{each}")) for to in range(1, 12) for each in range(to)]
    calls.append(call("down", ("down", "1"), status="failed"))
    lines = cli("show", export(Path("in.jsonl"), record("shop", "1", toolCalls=calls))).out.splitlines()
    assert lines[1:3] == ["1 execution tree across applications", "kept executions 1"]
    busiest = [["shop", "→", f"app{to:02}", str(to), "0"] for to in range(11, 2, -1)]
    assert [each.split()[:5] for each in lines[-11:-1]] == [["shop", "→", "down", "1", "1"], *busiest]
    assert lines[-1].strip() == "(2 more on the page)"


def test_a_missing_argument_shows_which_ones_the_command_takes(cli):
    assert "meshhub impact [OPTIONS] APPLICATION PATH..." in cli("impact", "traces").err


@pytest.mark.parametrize("command", [("validate",), ("ingest", "--into", "history")], ids=lambda each: each[0])
def test_the_commands_that_give_no_figures_also_warn_of_a_misspelt_application(cli, command):
    Path("teams.toml").write_text('[applications.biling]\nteam = "money"\n[applications.billing]\nteam = "money"\n')
    file = export(Path("in.jsonl"), record("billing", "1"))
    warnings = cli(*command, file, "--config", "teams.toml", "--json").envelope["warnings"]
    assert warnings == ["teams.toml: [applications.biling] matches no application (did you mean billing?)"]
