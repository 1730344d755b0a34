"""The names under which frameworks write what meshhub reads. A new convention is a few more of them here.

Of a pick's keys, the first that a span has counts. A `*` stands for any text.
"""

from meshhub.scanner.pairs import Pick
from meshhub.scanner.shapes import DIGEST, INTEGER, TEXT, WORD

# By attribute, the role that each of its values gives a span. The first attribute that gives one decides.
ROLES: dict[str, dict[str, tuple[str, ...]]] = {
    "gen_ai.operation.name": {
        "model": ("chat", "text_completion", "generate_content", "embeddings"),
        "tool": ("execute_tool",),
        "agent": ("invoke_agent", "invoke_workflow"),
    },
    "openinference.span.kind": {"model": ("llm", "embedding"), "tool": ("tool",), "agent": ("agent",)},
    "traceloop.span.kind": {"tool": ("tool",), "agent": ("agent",)},
    "agboss.operation": {"model": ("llm",), "tool": ("tool",)},
}
UNNAMED_AGENT = "Agent workflow"  # what the OpenAI Agents SDK calls a run that was given no name
# OpenInference writes this in place of text that it was told to hide, which would make all prompts look alike.
REDACTED = "__REDACTED__"
FIRST_MESSAGES = {side: f"llm.{side}_messages.0.message.content" for side in ("input", "output")}
TOOLS_ASKED = 8  # how many of an answer's tool calls are read, where each has an attribute of its own

_TENANT = Pick(WORD, "tenant.id", "agboss.tenant.id")
_THREAD = Pick(WORD, "session.id", "gen_ai.conversation.id")

RESOURCE = {
    "service": Pick(WORD, "service.name"),
    "service_version": Pick(WORD, "service.version"),
    "environment": Pick(WORD, "deployment.environment.name", "deployment.environment"),
    "tenant_id": _TENANT,
    "thread_id": _THREAD,
}

SPAN = {
    **{f"role_{number}": Pick(TEXT, attribute) for number, attribute in enumerate(ROLES)},
    "tenant_id": _TENANT,
    "thread_id": _THREAD,
    "run_id": Pick(WORD, "agboss.run.id"),
    "workflow": Pick(WORD, "agboss.workflow.name", "gen_ai.workflow.name"),
    "agent": Pick(WORD, "gen_ai.agent.name", "agent.name"),
    "tool": Pick(WORD, "gen_ai.tool.name", "tool.name"),
    "error_type": Pick(WORD, "error.type"),
    "exception_type": Pick(TEXT, "exception.type"),
    "http_method": Pick(TEXT, "http.request.method", "http.method"),
    "http_route": Pick(TEXT, "http.route"),
    "http_status": Pick(INTEGER, "http.response.status_code", "http.status_code"),
    "answering_model": Pick(WORD, "gen_ai.response.model"),
    "requested_model": Pick(WORD, "gen_ai.request.model", "llm.model_name", "embedding.model_name"),
    "provider": Pick(TEXT, "gen_ai.provider.name", "gen_ai.system", "llm.provider", "llm.system"),
    "response_id": Pick(WORD, "gen_ai.response.id"),
    # Read as words, so that one which is no number is told of, and does not pass for absent.
    "input_tokens": Pick(WORD, "gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt"),
    "output_tokens": Pick(
        WORD, "gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion"
    ),
    "cache_read_tokens": Pick(
        WORD,
        "gen_ai.usage.cache_read.input_tokens",
        "gen_ai.usage.cache_read_input_tokens",
        "llm.token_count.prompt_details.cache_read",
    ),
    "cache_write_tokens": Pick(
        WORD,
        "gen_ai.usage.cache_creation.input_tokens",
        "gen_ai.usage.cache_write_input_tokens",
        "llm.token_count.prompt_details.cache_write",
    ),
    "cost_usd": Pick(WORD, "operation.cost", "llm.cost.total", "gen_ai.usage.cost"),
    # The ids of tool calls are left out where they can be, since no two are alike.
    "input_hash": Pick(
        DIGEST,
        "gen_ai.input.messages",
        "gen_ai.prompt",
        *(f"llm.input_messages.*.{part}" for part in ("role", "content", "text", "url", "name", "arguments")),
        *(f"gen_ai.prompt.*.{part}" for part in ("role", "content", "name", "arguments")),
    ),
    "answer_hash": Pick(
        DIGEST,
        "gen_ai.output.messages",
        "gen_ai.completion",
        "llm.output_messages.*.content",
        "llm.output_messages.*.text",
        "gen_ai.completion.*.content",
    ),
    **{f"first_{side}": Pick(DIGEST, key) for side, key in FIRST_MESSAGES.items()},
    "answer": Pick(TEXT, "gen_ai.output.messages"),  # only to find the tools that it asks for
    **{
        f"asked_{number}": Pick(
            TEXT,
            f"llm.output_messages.0.message.tool_calls.{number}.tool_call.function.name",
            f"gen_ai.completion.0.tool_calls.{number}.name",
        )
        for number in range(TOOLS_ASKED)
    },
}

EVENT = {
    "exception_type": Pick(TEXT, "exception.type", "error.kind"),
    "input_hash": Pick(DIGEST, "gen_ai.input.messages", "content"),
    "answer_hash": Pick(DIGEST, "gen_ai.output.messages", "message"),
    "answer": Pick(TEXT, "gen_ai.output.messages", "message"),
    "name": Pick(TEXT, "event"),  # in Jaeger, where an event is a list of fields and no more
}

# What OTLP has fields for, and Jaeger keeps among a span's tags.
JAEGER_SPAN = {
    "kind": Pick(TEXT, "span.kind"),
    "scope": Pick(TEXT, "otel.scope.name", "otel.library.name"),
    "status": Pick(WORD, "otel.status_code"),
    "error_flag": Pick(WORD, "error"),
    "status_message": Pick(TEXT, "otel.status_description"),
}
