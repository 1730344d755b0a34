"""The writers that have no recording, keys that no table knows, and prices that depend on more than the model."""

import genai_prices
import pytest

import meshhub
from meshhub.common.errors import EXIT_GATE
from meshhub.formats.otlp.conventions import writers
from tests.support import places
from tests.support.loading import refusal, written
from tests.support.spans import agent, cases_file, chat, span, tool, usage

ROOT = span(1, None, agent("helper"), at=(0, 100))
SONNET, HAIKU = "claude-sonnet-4-5-20250929", "claude-haiku-4-5"
OWN_USAGE = "openinference.instrumentation.claude_agent_sdk"
CREW = "opentelemetry.instrumentation.crewai.instrumentation"
SPRING = "org.springframework.boot"
CONFIG = """
[keys]
input-tokens = "mine.in"
output-tokens = ["mine.usage#out.count"]
model = "mine.model"

[[prices.dated]]
input = 1
output = 1

[[prices.dated]]
from = "2026-10-16T09:00:05Z"
input = 2
output = 2

[prices.later]
from = 2026-10-17
input = 3
"""


def summed(name, tokens_in, tokens_out, model):
    counts = {"llm.token_count.prompt": tokens_in, "llm.token_count.completion": tokens_out}
    return {"openinference.span.kind": "AGENT", "agent.name": name, "llm.model_name": model} | counts


def spring(number, tokens_in, tokens_out, reason, version="3.5.0"):
    said = chat(tokens_in, tokens_out) | {"gen_ai.response.finish_reasons": f'["{reason}"]'}
    return span(number, 1, said, at=(number, number + 1), scope=SPRING, scope_version=version)


def task(number, name, tokens_in):
    said = {"traceloop.span.kind": "agent"} | usage(tokens_in, tokens_in // 10)
    return span(number, 1, said, name=f"{name}.agent", at=(number, number + 1), scope=CREW)


def langfuse(used, **more):
    said = {"type": "generation", "model.name": "house-model", "usage_details": used} | more
    return [span(1, None, {f"langfuse.observation.{key}": value for key, value in said.items()})]


def priced(model, tokens_in=1000, tokens_out=100, **more):
    return [span(1, None, chat(tokens_in, tokens_out, model=model) | more)]


_CLAUDE_CODE = {"model": SONNET, "input_tokens": 3, "output_tokens": 50, "cache_read_tokens": 400}
_EMBEDDING = {"ai.operationId": "ai.embed.doEmbed", "ai.model.id": "text-embedding-3-small", "ai.usage.tokens": 500}
_PROVIDER = "gen_ai.provider.name"
# By case: its spans, and each call's tokens in and out and its cost in millionths of a dollar, or None if unpriced.
CALLS = {
    "claude-code": (
        [
            span(1, name="claude_code.interaction"),
            span(2, 1, _CLAUDE_CODE | {"cache_creation_tokens": 100}, name="claude_code.llm_request", at=(0, 1)),
            span(3, 1, {"tool_name": "Bash", "result_tokens": 70}, name="claude_code.tool", at=(2, 4)),
            span(4, 3, {"success": False}, name="claude_code.tool.execution", at=(3, 4)),
        ],
        [(503, 50, 3 * 3 + 400 * 0.3 + 100 * 3.75 + 50 * 15)],
    ),
    "subagent": (
        [
            span(1, None, summed("lead", 900, 30, SONNET), scope=OWN_USAGE),
            span(2, 1, tool("Agent")),
            span(3, 2, summed("aide", 200, 10, HAIKU), scope=OWN_USAGE),
        ],
        [(200, 10, 200 * 1 + 10 * 5), (900, 30, 900 * 3 + 30 * 15)],
    ),
    "spring-1": (
        [ROOT, spring(2, 100, 10, "TOOL_CALLS"), spring(3, 250, 30, "STOP"), spring(4, 400, 40, "STOP")],
        [(100, 10, None), (150, 20, None), (400, 40, None)],
    ),
    "spring-2": (
        [ROOT, spring(2, 100, 10, "TOOL_CALLS", "4.0.0"), spring(3, 250, 30, "STOP", "4.0.0")],
        [(100, 10, None), (250, 30, None)],
    ),
    "crew": (
        [span(1), task(2, "writer", 100), task(3, "critic", 500), task(4, "writer", 300)],
        [(100, 10, None), (200, 20, None), (500, 50, None)],
    ),
    "vercel-embedding": (
        [span(1, None, _EMBEDDING | {"ai.model.provider": "openai.embedding"})],
        [(500, 0, 500 * 0.02)],
    ),
    "langfuse-buckets": (
        langfuse('{"input": 10, "input_cache_read": 5, "output": 2, "output_reasoning": 4, "total": 21}'),
        [(15, 6, None)],
    ),
    "langfuse-cost": (langfuse('{"input": 10}', cost_details='{"input": 0.25, "output": 0.5}'), [(10, 0, 750_000)]),
    "langfuse-broken": (langfuse('{"input": 10'), [(0, 0, None)]),
    "gateway-cost": (priced("house-model", **{"agw.ai.usage.cost.total": "0.2"}), [(1000, 100, 200_000)]),
    "free": (priced("gpt-4o", **{"litellm.cost.total": 0.0}), [(1000, 100, 0)]),
    "total-shows-cache": ([span(1, None, chat(50, 10, cache_read_tokens=40, total_tokens=100))], [(90, 10, None)]),
    "total-shows-reasoning": ([span(1, None, chat(50, 10, cache_read_tokens=40, total_tokens=75))], [(50, 25, None)]),
    "configured-keys": (
        [span(1, None, {"mine.in": 7, "mine.usage": '{"out": {"count": 2}}', "mine.model": "dated"})],
        [(7, 2, 9)],
    ),
    "dated": (
        [ROOT, span(2, 1, chat(10, 0, model="dated"), at=(4, 5)), span(3, 1, chat(20, 0, model="dated"), at=(5, 6))],
        [(10, 0, 10), (20, 0, 40)],
    ),
    "not-yet-priced": (priced("later", 10, 0), [(10, 0, None)]),
    "priority": (priced("gpt-5", **{"openai.response.service_tier": "priority"}), [(1000, 100, 2500 + 2000)]),
    "alias": (priced("gpt-4o", **{"gen_ai.response.model": "our-deployment"}), [(1000, 100, 2500 + 1000)]),
    "bedrock": (
        priced("us.anthropic.claude-sonnet-4-20250514-v1:0", **{_PROVIDER: "strands-agents"}),
        [(1000, 100, 3000 + 1500)],
    ),
    "google": (priced("models/gemini-2.5-flash"), [(1000, 100, 300 + 250)]),
    "local": (priced("gpt-4o", **{_PROVIDER: "ollama"}), [(1000, 100, None)]),
    "unknown-keys": ([span(1, None, {"house.in_tokens": 30, "house.out_tokens": 3})], [(0, 0, None)]),
    "only-a-model": ([span(1, None, {"gen_ai.request.model": "gpt-4o"})], [(0, 0, None)]),
    "no-usage": ([span(1, None, {"house.max_tokens": 30, "house.tokens": "some"})], []),
    "made-an-agent": ([span(1, None, {"gen_ai.operation.name": "create_agent", "gen_ai.request.model": "m"})], []),
    "told-below": ([span(1, None, {"house.in_tokens": 30}), span(2, 1, chat(9), service="far")], []),
}


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    folder = tmp_path_factory.mktemp("other-writers")
    file = cases_file(folder / "spans.jsonl", {name: spans for name, (spans, _) in CALLS.items()})
    with meshhub.load(file, config=written(folder / "meshhub.toml", CONFIG.encode()), cache=False) as hub:
        hub.sql("create table made as from model_calls; select 1")
        yield hub


@pytest.mark.parametrize("case", CALLS)
def test_the_tokens_and_the_cost(hub, case):
    query = "select input_tokens, output_tokens, if(cost_source = 'unpriced', null, cost_usd::double * 1e6) from made"
    found = hub.sql(f"{query} where application = ? order by 1", [case]).fetchall()
    assert found == list(map(pytest.approx, CALLS[case][1]))


def test_a_fee_for_each_request_is_added():
    used = genai_prices.Usage(input_tokens=1000, output_tokens=100)
    listed = genai_prices.calc_price(used, "sonar", provider_id="perplexity")
    assert listed.model_price.requests_kcount
    with meshhub.load(cases_file("spans.jsonl", {"desk": priced("sonar", **{_PROVIDER: "perplexity"})})) as hub:
        assert hub.spend.total_usd == pytest.approx(float(listed.total_price))


def test_claude_codes_tool_has_the_outcome_of_its_child(hub):
    assert hub.sql("select tool, is_failed from tool_calls where application = 'claude-code'").fetchall() == [
        ("Bash", True)
    ]


def test_a_warning_names_the_service_the_scope_the_keys_and_the_setting(hub):
    of_a_model, of_keys = hub.warnings
    assert "only-a-model (scope scope)" in of_a_model and "[keys]" in of_a_model
    assert "unknown-keys (scope scope)" in of_keys
    assert 'input-tokens = "house.in_tokens", output-tokens = "house.out_tokens"' in of_keys


def test_the_setting_that_the_warning_proposes_is_not_served_from_the_cache(cli):
    file = cases_file("spans.jsonl", {"desk": [span(1, None, {"house.in_tokens": 30, "house.cost": 2.0})]})
    limit = ("check", file, "--max-daily-spend", "5", "--strict")
    assert cli(*limit).status == EXIT_GATE
    config = written("keys.toml", b'[keys]\ninput-tokens = "house.in_tokens"\ncost = "house.cost"\n')
    assert cli(*limit, "--config", config).status == 0


@pytest.mark.parametrize(
    ("spans", "words"),
    [([span(1)], "no model call at all"), ([span(1, None, chat(9, cost=0.5), traceState="ot=th:c")], "only a sample")],
)
def test_a_limit_on_spend_that_traces_cannot_vouch_for_is_unchecked(spans, words):
    with meshhub.load(cases_file("spans.jsonl", {"desk": spans})) as hub:
        (finding,) = (each for each in hub.check(max_daily_spend=1).findings if each.code == "check.max-daily-spend")
    assert finding.status == "unchecked" and words in finding.message


def test_a_sampled_trace_is_not_scaled_and_reads_at_least(cli):
    spans = {
        "desk": [span(1, None, chat(9, cost=2.0), traceState="a=b,ot=rv:1;th:c")],
        "all": [span(1, traceState="ot=th:0")],
    }
    shown = cli("show", cases_file("spans.jsonl", spans))
    assert "spend: at least $2.00" in shown.out and "in desk (25.0%):" in shown.err


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('[keys]\ninput_tokens = "a"', "did you mean"),
        ("[keys]\ncost = 3", "keys.cost is not a list of strings"),
        ('[keys]\ncost = "a#b\'c"', "which is no key"),
        ('[housekeeping]\nadd = ["status"]', "which is no path"),
        ('[applications.proxy]\npass-through = "yes"', "is not true or false"),
        ('[prices.m]\ninput = 1\nfrom = "16/10/2026"', "from is not a date"),
        ("[[prices.m]]\ninput = 1\n[[prices.m]]\ninput = 2", "two prices with the same `from`"),
    ],
)
def test_a_bad_setting_is_named(text, words):
    assert words.lower() in refusal(".", config=written("meshhub.toml", text.encode())).lower()


def test_the_manual_lists_every_table():
    manual = (places.ROOT / "docs" / "writers.md").read_text()
    assert [each.name for each in writers() if f"| {each.name} |" not in manual] == []
