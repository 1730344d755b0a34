"""The reference gives the results that are known for files which it did not make."""

import json
from collections import Counter
from decimal import Decimal

import pytest

from tests.reference.spans.mesh import Mesh
from tests.reference.spans.reading import lines_of
from tests.support.places import SHARED, needs_shared

pytestmark = needs_shared
TRACES = SHARED / "real" / "traces"
# By case: each application's model calls, input tokens and dollars.
SPEND = {
    "cache-write": {"desk": (1, 100_000, "0.37575")},
    "total-shows-cache": {"desk": (1, 90_000, "0.1695")},
    "gateway-cost": {"desk": (1, 3000, "0.20")},
    "subagent": {"desk": (2, 92_000, "0.3175")},
    "gateway-below": {"billing": (1, 3000, "0.0105"), "search": (1, 1000, "0.0035")},
    "gateway-beside": {"desk": (1, 3000, "0.0105")},
    "twins-with-gaps": {"desk": (20, 60_000, "0.21")},
    "unknown-writer": {"desk": (1, 0, "0")},
}
# By case: the application, code and dependency of every cause.
CAUSES = {
    "retried": {("desk", "ValidationError", None)},
    "silent-tool": {("stock", "OSError", None)},
    "silent-proxy": {("orders", "KeyError", None)},
    "paused": set(),
    "receiver-down": {("stock", "ConnectError", None)},
    "outside-down": {("desk", "http.503", "payments")},
    "shared-span-id": {("stock", "KeyError", None)},
}
# By case: the calls and failed calls of every edge.
EDGES = {
    "receiver-down": {("desk", "stock"): (4, 3)},
    "queue-link": {("orders", "worker"): (1, 0)},
    "pass-through": {("desk", "billing"): (1, 0), ("shop", "catalog"): (1, 0)},
}
# By case: the executions and failed executions of every application.
HEALTH = {
    "namespaces": {"sales/api": (1, 0), "support/api": (1, 0)},
    "health-checks": {"desk": (2, 1)},
    "shared-span-id": {"desk": (1, 0), "stock": (1, 1)},
}


def case(name):
    settings = SHARED / "cases" / name / "meshhub.toml"
    return Mesh(lines_of(settings.parent / "hub" / "spans.jsonl"), settings.read_text() if settings.exists() else "")


def recorded(folder):
    return Mesh(lines_of(*sorted((TRACES / folder).iterdir())))


def tally(outcomes):
    """For each key, how often it occurs and how often it failed."""
    failed = Counter(key for key, has_failed in outcomes if has_failed)
    return {key: (count, failed[key]) for key, count in Counter(key for key, _ in outcomes).items()}


def edges(mesh):
    return tally([((call.caller.application, call.application), call.failed) for call in mesh.crossings])


def health(mesh):
    return tally([(each.application, each.failed_span) for each in mesh.executions])


def spend(mesh):
    found = {}
    for name, calls in Counter(call.span.application for call in mesh.model_calls).items():
        usd, input_tokens, _, _ = mesh.spend([each for each in mesh.executions if each.application == name])
        found[name] = calls, input_tokens, usd
    return found


@pytest.mark.parametrize("name", SPEND)
def test_the_spend_of_a_case(name):
    assert spend(case(name)) == {key: (*counts, Decimal(usd)) for key, (*counts, usd) in SPEND[name].items()}


@pytest.mark.parametrize("name", CAUSES)
def test_the_causes_of_a_case(name):
    assert {(it.application, it.code, it.dependency) for it in case(name).causes.values()} == CAUSES[name]


@pytest.mark.parametrize("name", EDGES)
def test_the_edges_of_a_case(name):
    assert edges(case(name)) == EDGES[name]


@pytest.mark.parametrize("name", HEALTH)
def test_the_health_of_a_case(name):
    assert health(case(name)) == HEALTH[name]


def test_four_frameworks_that_call_each_other():
    truth, mesh = json.loads((TRACES / "shop.truth.json").read_bytes()), recorded("shop")
    applications = truth["applications"].items()
    assert health(mesh) == {name: (it["executions"], it["failed"]) for name, it in applications}
    used = {name: (it["modelCalls"], it["inputTokens"]) for name, it in applications}
    assert {name: figures[:2] for name, figures in spend(mesh).items()} == used
    assert edges(mesh) == {(it["from"], it["to"]): (it["calls"], it["failedCalls"]) for it in truth["edges"]}
    assert {call.tool for call in mesh.crossings} == {"ask_billing", "ask_catalog", "ask_shipping"}


@pytest.mark.parametrize(("protocol", "causes"), [("mcp", []), ("a2a", [("billing", "ValueError")])])
def test_three_calls_through_an_sdk(protocol, causes):
    mesh = recorded(protocol)
    assert edges(mesh) == {("desk", "billing"): (3, 1)}
    assert health(mesh)["billing"] == (3, 1)
    assert [mesh.causes[each][:2] for each in mesh.requests if each in mesh.causes] == causes


def test_the_opentelemetry_demo():
    mesh = Mesh(lines_of(TRACES / "public" / "otel-demo.jsonl.gz"))
    causes = [mesh.causes[each] for each in mesh.requests if each in mesh.causes]
    assert Counter((each.application, each.dependency) for each in causes) == {
        ("frontend", "oteldemo.CartService"): 14,
        ("checkoutservice", "oteldemo.CartService"): 4,
        ("adservice", None): 2,
        ("frontend-proxy", None): 19,
    }
