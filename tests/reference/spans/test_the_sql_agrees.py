"""The SQL gives what the reference gives on random forests, and the comparison notices a rule that is broken."""

import shutil

import pytest

from meshhub.common import sql_files
from tests.reference.spans.compared import differences

REQUESTS = 150
# By rule: the file that holds it, a part of that file, and what breaks the rule in its place.
BREAKS = {
    "the copy that ended last counts": ("repeated_spans", "ended_at desc nulls last", "ended_at asc"),
    "a tie goes to the path named first": ("repeated_spans", "file_number asc", "file_number desc"),
    "a price begins on its date": ("configured_calls", "calls.started_at < answered.until", "true"),
    "a shared id is two spans": ("repeated_spans", "spans.kind = 'server' and", "false and"),
    "a proxy is no end of an edge": ("links", "when proxies.is_proxy then false", ""),
    "a running link is a parent": ("other_parents", "where was_running and", "where"),
    "MCP's two pairs are one call": ("mcp_requests", "links.is_start and links.serves_http", "false"),
    "a model call is no housekeeping": ("chores", "is_model or has_usage or ", ""),
    "a handler decides": ("failed_tops", "is_deciding or is_handler", "is_deciding"),
    "a retry handles a failure": ("failed_spans", "last_tries.started_at >= failed.ended_at", "false"),
    "a path looks through silence": ("walk", "when walk.says_failed is null then walk.failed_above_id", ""),
    "an address is of one application": ("learned_addresses", "services.application) = 1", "services.application) > 0"),
    "a database is a dependency": ("unanswered_calls", "spans.peer_kind is null", "true"),
    "a gateway's figures go first": ("counted_calls", "own_rank - (members", "own_rank + (members"),
    "twins pair around gaps": ("twin_pairs", "where not is_overlapping", "where false"),
    "the rest of a total is output": (
        "reports",
        "total_tokens - whole_input, output_tokens",
        "output_tokens, output_tokens",
    ),
}


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.long) for seed in range(1, 60))])
def test_on_a_forest_with_lost_repeated_and_late_spans(tmp_path, seed):
    assert differences(tmp_path, seed, REQUESTS) == {}


@pytest.fixture
def own_sql(tmp_path, monkeypatch):
    monkeypatch.setattr(sql_files, "SQL_FOLDER", shutil.copytree(sql_files.SQL_FOLDER, tmp_path / "sql"))
    sql_files.sql_text.cache_clear()
    yield sql_files.SQL_FOLDER / "sources" / "otlp"
    sql_files.sql_text.cache_clear()


@pytest.mark.parametrize(
    "rule", [pytest.param(rule, marks=[pytest.mark.long] if number else []) for number, rule in enumerate(BREAKS)]
)
def test_a_broken_rule_is_caught(tmp_path, own_sql, rule):
    name, right, wrong = BREAKS[rule]
    file = own_sql / f"{name}.sql"
    assert file.read_text().count(right) == 1
    file.write_text(file.read_text().replace(right, wrong))
    assert any(differences(tmp_path, seed, REQUESTS) for seed in range(12))
