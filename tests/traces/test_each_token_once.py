"""However often frameworks report a model call, it counts once, and has the first price that is known."""

import pytest

import meshhub
from tests.support.spans import CLIENT, agent, cases_file, chat, span, tool, usage

ROOT = span(1, None, agent("helper"))
COST, CACHED, RESPONSE = "operation.cost", "cache_read.input_tokens", "gen_ai.response.id"
OPEN_INFERENCE = {"openinference.span.kind": "LLM", "llm.token_count.prompt": 7, "llm.token_count.completion": 2}

# By case: its spans, and the input tokens of the calls that count.
COUNTS = {
    "wrapper": ([ROOT, span(2, 1, chat(9)), span(3, 2), span(4, 3, chat(8))], [8]),
    "wrapper-of-two": ([ROOT, span(2, 1, chat(9)), span(3, 2, chat(4)), span(4, 2, chat(5))], [4, 5]),
    "only-the-wrapper-knows": ([ROOT, span(2, 1, chat(9)), span(3, 2, chat())], [9]),
    "tool-between": ([ROOT, span(2, 1, chat(9)), span(3, 2, tool("t")), span(4, 3, chat(8))], [8, 9]),
    "agent-between": ([ROOT, span(2, 1, chat(9)), span(3, 2, agent("a")), span(4, 3, chat(8))], [8, 9]),
    "sums": ([span(1, None, agent("a") | usage(9)), span(2, 1, usage(9)), span(3, 2, chat(9))], [9]),
    "sum-alone": ([span(1, None, agent("a") | usage(9)), span(2, 1, chat()), span(3, 1, chat())], [9]),
    "sum-above-a-remote-tool": (
        [span(1, None, agent("a") | usage(9)), span(2, 1, tool("t")), span(3, 2, chat(5), service="far")],
        [9],
    ),
    "twins-by-tokens": ([ROOT, span(2, 1, chat(9)), span(3, 1, chat(9), scope="other")], [9]),
    "twins-by-id": (
        [ROOT, span(2, 1, chat(9) | {RESPONSE: "r"}), span(3, 1), span(4, 3, chat(8) | {RESPONSE: "r"}, scope="other")],
        [9],
    ),
    "triplets": ([ROOT, *(span(n, 1, chat(9), scope=f"scope-{n}") for n in (2, 3, 4))], [9]),
    "one-to-one": ([ROOT, span(2, 1, chat(9)), span(3, 1, chat(9)), span(4, 1, chat(9), scope="other")], [9, 9]),
    "two-pairs": ([ROOT, *(span(n, 1, chat(9), scope=f"scope-{n % 2}") for n in (2, 3, 4, 5))], [9, 9]),
    "same-scope": ([ROOT, span(2, 1, chat(9)), span(3, 1, chat(9))], [9, 9]),
    "apart-in-time": ([ROOT, span(2, 1, chat(9), at=(0, 1)), span(3, 1, chat(9), at=(1, 2), scope="other")], [9, 9]),
    "other-counts": ([ROOT, span(2, 1, chat(9, 1)), span(3, 1, chat(9, 2), scope="other")], [9, 9]),
    "gateway-beside": ([ROOT, span(2, 1, chat(9)), span(3, 1, chat(9), scope="other", flags=0x300)], [9]),
    "other-agent": ([ROOT, span(2, 1, chat(9)), span(3, 1, agent("b"), flags=0x300), span(4, 3, chat(9))], [9, 9]),
    "twins-with-gaps": (
        [
            span(1, None, agent("a"), at=(0, 99)),
            *(span(10 + n, 1, chat(9), at=(4 * n, 4 * n + 5)) for n in range(6)),
            *(span(20 + n, 1, chat(9), at=(4 * n + 1.5, 4 * n + 3.5), scope="other") for n in (0, 2, 3, 5)),
        ],
        [9] * 6,
    ),
    "failed": ([ROOT, span(2, 1, chat(), error="no"), span(3, 1, chat(9), error="late")], [9]),
    "retried": ([ROOT, span(2, 1, chat(9)), span(3, 2, chat(), error="no"), span(4, 2, chat(), kind=CLIENT)], [9]),
    "no-role": ([ROOT, span(2, 1, {"llm.model_name": "m", "gen_ai.usage.prompt_tokens": "6"})], [6]),
    "open-inference": ([ROOT, span(2, 1, OPEN_INFERENCE)], [7]),
    "cached-within": ([ROOT, span(2, 1, chat(9, **{CACHED: 9}))], [9]),
    "cached-left-out": ([ROOT, span(2, 1, chat(9, cache_read_input_tokens=6, cache_write_input_tokens=4))], [19]),
    "sent-twice": ([ROOT, span(2, 1, chat(9)), span(2, 1, chat(9))], [9]),
}
CONFIG = "[prices.configured]\ninput = 2\noutput = 10\ncache-read = 1\ncache-write = 4\n"
_CACHING = {CACHED: 200, "cache_creation.input_tokens": 100}
# By case: its spans, and its one call's cost, source and cached tokens.
PRICES = {
    "config-first": (
        [span(1, None, chat(1000, 50, model="configured", **_CACHING) | {COST: 5.0})],
        ((700 * 2 + 200 * 1 + 100 * 4 + 50 * 10) / 1e6, "config", 200),
    ),
    "span-second": ([span(1, None, chat(1000, model="gpt-4o-2024-08-06") | {COST: 0.5})], (0.5, "span", None)),
    "listed-third": (  # at $2.50, $1.25 cached and $10 out
        [span(1, None, chat(1000, 100, model="gpt-4o-2024-08-06", **{CACHED: 400}))],
        ((600 * 2.5 + 400 * 1.25 + 100 * 10) / 1e6, "genai-prices", 400),
    ),
    "unknown-model": ([span(1, None, chat(1000))], (0, "unpriced", None)),
    "from-a-wrapper": ([span(1, None, chat(9, **{CACHED: 3}) | {COST: 0.5}), span(2, 1, chat(9))], (0.5, "span", 3)),
    "from-a-twin": (
        [ROOT, span(2, 1, chat(9)), span(3, 1), span(4, 3, chat(9, **{CACHED: 3}) | {COST: 0.5}, scope="other")],
        (0.5, "span", 3),
    ),
}


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tokens")
    (folder / "prices.toml").write_text(CONFIG)
    file = cases_file(folder / "spans.jsonl", {name: spans for name, (spans, _) in (COUNTS | PRICES).items()})
    with meshhub.load(file, config=folder / "prices.toml", cache=False) as hub:
        hub.sql("create table calls_made as from model_calls; create table sent as from spans; select 1")
        yield lambda query, *parameters: hub.sql(query, parameters).fetchall()


@pytest.mark.parametrize("case", COUNTS)
def test_the_calls_that_count(rows, case):
    counted = rows("select input_tokens from calls_made where application = ? order by 1", case)
    assert [tokens for (tokens,) in counted] == COUNTS[case][1]


@pytest.mark.parametrize("case", PRICES)
def test_the_price(rows, case):
    found = rows("select cost_usd::double, cost_source, cache_read_tokens from calls_made where application = ?", case)
    assert found == [pytest.approx(PRICES[case][1])]


def test_a_failed_call_with_no_usage_is_only_a_step(rows):
    steps = rows("select component, model_calls, error_code from steps where application = 'failed' order by 2")
    assert steps == [("helper", 0, "unknown"), ("helper", 1, "unknown")]


def test_the_spans_view_says_what_counted_and_why_not(rows):
    totals = "select count(*), sum(input_tokens), sum(cache_read_tokens), sum(cost_usd) from"
    assert rows(f"{totals} sent where is_counted") == rows(f"{totals} calls_made")
    assert rows("select trace_id, span_id from sent group by all having count(*) > 1") == []
    reasons = "select application, span_id[-1], not_counted_as from sent where not_counted_as is not null"
    assert rows(f"{reasons} and application in ('wrapper', 'sums', 'twins-by-id') order by all") == [
        ("sums", "1", "sum"),
        ("sums", "2", "sum"),
        ("twins-by-id", "4", "twin"),
        ("wrapper", "2", "wrapper"),
    ]
