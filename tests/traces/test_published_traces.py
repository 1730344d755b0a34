"""Spans that real frameworks wrote give what was counted at the model's end and at each server."""

import json
import random

import pytest

import meshhub
from tests.support.loading import written
from tests.support.places import SHARED, needs_shared

pytestmark = needs_shared
TRACES = SHARED / "real" / "traces"
FIGURES = """
    select application, count(*) as executions, count_if(status = 'failed') as failed, sum(model_calls) as modelCalls,
        sum(input_tokens) as inputTokens, sum(output_tokens) as outputTokens, sum(cache_read_tokens) as cacheReadTokens
    from executions group by all
"""


def shuffled(folder):
    """A span a line, a third of them twice, over five files."""
    lines = [
        json.dumps({"resourceSpans": [resource | {"scopeSpans": [scope | {"spans": [span]}]}]}).encode() + b"\n"
        for file in sorted(folder.iterdir())
        for line in file.read_bytes().splitlines()
        for resource in json.loads(line)["resourceSpans"]
        for scope in resource["scopeSpans"]
        for span in scope["spans"]
    ]
    lines += lines[::3]
    random.Random(1).shuffle(lines)
    return [written(f"{number}.jsonl", b"".join(lines[number::5])) for number in range(5)]


@pytest.mark.parametrize("is_shuffled", [False, True])
def test_four_frameworks_that_call_each_other(is_shuffled):
    truth = json.loads((TRACES / "shop.truth.json").read_bytes())
    truth["applications"]["billing"]["cacheReadTokens"] = None  # which its instrumentation does not write
    with meshhub.load(*shuffled(TRACES / "shop") if is_shuffled else [TRACES / "shop"]) as hub:
        found = {row.pop("application"): row for row in hub.sql(FIGURES).to_arrow_table().to_pylist()}
        failed = "select application, count(*) from steps where error_code is not null group by all"
        for application, count in hub.sql(failed).fetchall():
            found[application]["failedModelCalls"] = count
        assert found == truth["applications"]
        assert [
            (each.from_, each.to, each.calls, each.failed_calls, each.workflows, each.tools) for each in hub.edges
        ] == [(*each.values(), [f"{each['from']}-agent"], [f"ask_{each['to']}"]) for each in truth["edges"]]


@pytest.mark.parametrize(
    ("name", "figures", "warning"),
    [
        ("helm.json", ("helm_agent", 1, 0, 2, 3776, 130), None),
        ("tempo_export_with_batches.json", ("helm_agent", 1, 0, 2, 4648, 129), "missing parent"),
        ("traces_simple.jsonl", ("test-service", 1, 0, 0, None, None), "missing parent"),
        ("traces_nulls.jsonl", None, "no start time"),
        ("traces_deep_nesting.jsonl", None, "no start time"),
        ("logs_simple.jsonl", None, "logs or metrics"),
    ],
)
def test_public_samples(name, figures, warning):
    with meshhub.load(TRACES / "public" / name) as hub:
        assert [warning in each for each in hub.warnings] == ([True] if warning else [])
        assert figures in [row[:6] for row in hub.sql(FIGURES).fetchall()] if figures else hub.applications == []
        if "tempo" in name:
            assert ("kagent-controller", "helm_agent", 1) in [(each.from_, each.to, each.calls) for each in hub.edges]


@pytest.mark.parametrize(("protocol", "causes"), [("mcp", []), ("a2a", [("billing", "ValueError")])])
def test_three_calls_through_an_official_sdk(protocol, causes):
    with meshhub.load(TRACES / protocol) as hub:
        assert [(each.from_, each.to, each.calls, each.failed_calls) for each in hub.edges] == [
            ("desk", "billing", 3, 1)
        ]
        assert ("billing", 3, 1) in [row[:3] for row in hub.sql(FIGURES).fetchall()]
        assert [(each.application, each.code) for each in hub.causes if each.requests] == causes


def test_the_causes_in_the_opentelemetry_demo():
    with meshhub.load(TRACES / "public" / "otel-demo.jsonl.gz") as hub:
        query = "select cause_application, cause_dependency, count(*) from requests where status = 'failed'"
        assert hub.sql(f"{query} group by all order by 3").fetchall() == [
            ("adservice", None, 2),
            ("checkoutservice", "oteldemo.CartService", 4),
            ("frontend", "oteldemo.CartService", 14),
            ("frontend-proxy", None, 19),
        ]


@pytest.mark.parametrize(
    ("name", "figures"), [("jaeger-bare.json", (9, 8280, 1180)), ("otlp-array.json", (0, 629, 19))]
)
def test_a_bare_trace_and_an_array(name, figures):
    with meshhub.load(TRACES / "public" / name) as hub:
        tokens = hub.sql("select sum(input_tokens), sum(output_tokens) from model_calls").fetchall()[0]
        assert (len(hub.edges), *tokens) == figures
