"""Four ways in which frameworks report agents, tools and model calls. Three of them report each token twice."""

import json
from typing import Any, NamedTuple

from benchmarks.generate.spend import Json

Attributes = dict[str, Any]

_INSTRUCTIONS = (
    'You work for a made-up shop. Answer in the customer\'s language, and mark a case as "resolved" only once it is.\n'
    "Refunds above €250 need a person's approval. Never promise a date that the warehouse has not confirmed.\n"
)


class Dialect(NamedTuple):
    scope: str
    is_open_inference: bool = False
    sums_on_agent: bool = False
    wraps_calls: bool = False
    twin_scope: str | None = None  # of a second instrumentation, which reports each call again beside the agent


DIALECTS = (
    Dialect("made-up.agents", sums_on_agent=True),
    Dialect("made-up.open-inference", is_open_inference=True),
    Dialect("made-up.graphs", is_open_inference=True, twin_scope="made-up.model-client"),
    Dialect("made-up.loops", sums_on_agent=True, wraps_calls=True),
)


class Exchange(NamedTuple):
    """What a model was asked, and what it answered."""

    line: Json  # of the record's `spend.trace`
    question: str
    answer: str
    tools: list[str]
    prompt_repeats: int


def agent_attributes(dialect: Dialect, name: str, lines: list[Json]) -> Attributes:
    if dialect.is_open_inference:
        return {"openinference.span.kind": "AGENT", "agent.name": name}
    return {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": name} | _usage(lines * dialect.sums_on_agent)


def tool_attributes(dialect: Dialect, name: str, call: Json) -> Attributes:
    given, result = json.dumps(call["input"]), json.dumps(call.get("output"))
    if dialect.is_open_inference:
        return {"openinference.span.kind": "TOOL", "tool.name": name, "input.value": given, "output.value": result}
    named = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name}
    return named | {"gen_ai.tool.call.arguments": given, "gen_ai.tool.call.result": result}


def model_attributes(exchange: Exchange, *, is_open_inference: bool) -> Attributes:
    return _open_inference(exchange) if is_open_inference else _gen_ai(exchange)


def _usage(lines: list[Json]) -> Attributes:
    keys = {
        "input_tokens": "inputTokens",
        "output_tokens": "outputTokens",
        "cache_read.input_tokens": "cacheReadTokens",
    }
    return {f"gen_ai.usage.{name}": sum(line[key] for line in lines) for name, key in keys.items() if lines}


def _messages(exchange: Exchange) -> dict[str, str]:
    return {"system": _INSTRUCTIONS * exchange.prompt_repeats, "user": exchange.question}


def _gen_ai(exchange: Exchange) -> Attributes:
    line = exchange.line
    asked = [{"role": role, "parts": [{"type": "text", "content": text}]} for role, text in _messages(exchange).items()]
    parts = [{"type": "tool_call", "name": name, "arguments": "{}"} for name in exchange.tools]
    answer = [{"role": "assistant", "parts": parts or [{"type": "text", "content": exchange.answer}]}]
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": line["provider"],
        "gen_ai.request.model": line["model"],
        "gen_ai.request.temperature": 0.2,
        "gen_ai.input.messages": json.dumps(asked, ensure_ascii=False),
        "gen_ai.output.messages": json.dumps(answer),
        "gen_ai.response.model": line["model"],
        **_usage([line]),
        "operation.cost": line["costUsd"],
    }


def _open_inference(exchange: Exchange) -> Attributes:
    line, answer = exchange.line, "llm.output_messages.0.message"
    attributes = {"openinference.span.kind": "LLM", "llm.provider": line["provider"], "llm.model_name": line["model"]}
    for number, (role, text) in enumerate(_messages(exchange).items()):
        attributes[f"llm.input_messages.{number}.message.role"] = role
        attributes[f"llm.input_messages.{number}.message.content"] = text
    said = {f"{answer}.tool_calls.{n}.tool_call.function.name": name for n, name in enumerate(exchange.tools)}
    return attributes | {
        f"{answer}.role": "assistant",
        **(said or {f"{answer}.content": exchange.answer}),
        "llm.token_count.prompt": line["inputTokens"],
        "llm.token_count.completion": line["outputTokens"],
        "llm.token_count.prompt_details.cache_read": line["cacheReadTokens"],
        "llm.cost.total": line["costUsd"],
    }
