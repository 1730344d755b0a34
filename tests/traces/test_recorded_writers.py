"""Real writers' spans give what the stand-in model and tool counted, and none of what was said is kept.

`recorded/README.md` tells how they were made.
"""

import json
from pathlib import Path

import duckdb
import pytest

import meshhub

RECORDED = Path(__file__).parent / "recorded"
LEDGERS = {
    file.name.partition(".")[0]: json.loads(file.read_bytes()) for file in sorted(RECORDED.glob("*.ledger.json"))
}
# Dollars for a million tokens: input, output, read from the cache, and written to it.
LIST_PRICES = {"gpt-4o-mini-2024-07-18": (0.15, 0.6, 0.075, 0), "claude-haiku-4-5-20251001": (1, 5, 0.1, 1.25)}
FIGURES = """
    select count(*), count_if(status = 'failed'), sum(model_calls), sum(input_tokens), sum(cache_read_tokens),
        sum(output_tokens), sum(spend_usd)::double, sum(unpriced_calls), any_value(thread_id), any_value(user_id)
    from requests where application = ?
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Each recording's services are named after it, so that one load serves them all."""
    folder = tmp_path_factory.mktemp("writers")
    for name in LEDGERS:
        text = (RECORDED / f"{name}.jsonl").read_text()
        named = '"service.name","value":{"stringValue":"'
        (folder / f"{name}.jsonl").write_text(text.replace(named, f"{named}{name}/"))
    return folder


@pytest.fixture(scope="module")
def hub(folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MESHHUB_CACHE_DIR", str(folder / ".cache"))
        with meshhub.load(folder) as hub:
            views = ("requests", "tool_calls", "steps", "spans")
            hub.sql("".join(f"create table all_{view} as from {view};" for view in views) + "select 1")
            yield hub


@pytest.mark.parametrize("name", LEDGERS)
def test_the_figures_are_those_of_the_ledger(hub, name):
    ledger = LEDGERS[name]
    *counts, usd, unpriced, _, _ = hub.sql(FIGURES.replace("requests", "all_requests"), [f"{name}/desk"]).fetchall()[0]
    keys = ("requests", "failedRequests", "modelCalls", "inputTokens", "cacheReadTokens", "outputTokens")
    assert (counts, unpriced) == ([ledger[key] for key in keys], 0)
    read, written = ledger["cacheReadTokens"], ledger["cacheWriteTokens"]
    tokens = (ledger["inputTokens"] - read - written, ledger["outputTokens"], read, written)
    (model,) = ledger["models"]
    assert usd == pytest.approx(sum(count * rate for count, rate in zip(tokens, LIST_PRICES[model], strict=True)) / 1e6)
    tools = "select tool, count(*), count_if(is_failed) from all_tool_calls where application = ? group by all"
    assert hub.sql(tools, [f"{name}/desk"]).fetchall() == [
        ("find_parcel", ledger["toolCalls"], ledger["failedToolCalls"])
    ]


@pytest.mark.parametrize("name", ["langfuse", "langfuse-langchain", "langsmith"])
def test_the_thread_and_the_user(hub, name):
    found = hub.sql(FIGURES.replace("requests", "all_requests"), [f"{name}/desk"]).fetchall()[0]
    assert found[-2:] == ("visit-1", "customer-1")


def test_an_mcp_server_and_a_gateway_are_receivers_that_spend_nothing(hub):
    assert hub.warnings == []
    (mcp,) = (each for each in hub.edges if each.to == "fastmcp/parcels")
    assert (mcp.calls, mcp.failed_calls, mcp.tools, hub.inputs.housekeeping) == (2, 1, ["find_parcel"], 2)
    assert [each.records.own_spend_usd for each in hub.health if each.application == "litellm-proxy/gateway"] == [0]


def test_a_call_for_a_tool_is_a_decision_that_its_arguments_are_part_of(hub):
    query = "select application, count(distinct decision) from all_steps where decision like 'tools:find_parcel#%'"
    without_answers = {"langsmith", "litellm", "mlflow"}
    assert dict(hub.sql(f"{query} group by all").fetchall()) == {
        f"{name}/desk": 2 for name in LEDGERS.keys() - without_answers
    }


def test_no_prompt_or_answer_is_in_the_cache_or_an_export(hub, folder, cli):
    assert cli("export", folder, "--out", "out", "--format", "parquet", "--raw-records").status == 0
    cached, exported = list((folder / ".cache").rglob("*.parquet")), list(Path("out").iterdir())
    kept = "".join(str(duckdb.read_parquet(str(file)).fetchall()) for file in (*cached, *exported))
    texts = {text for ledger in LEDGERS.values() for text in ledger["texts"]}
    assert cached and "customer-1" in kept and len(texts) == 10
    assert [text for text in texts if text in kept] == []
