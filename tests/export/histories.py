"""A small made-up mesh with all that the first release's export lacked, and ways to compare what is read from it."""

import gzip
from pathlib import Path

import meshhub
from meshhub.views.catalog import public_views
from tests.support.declared import a2a_export, a2a_import, eval_run, fields, save, snapshot
from tests.support.records import at, call, child, export, origin, record, step
from tests.support.spans import CLIENT, agent, chat, span, tool, trace, traces_file

STORED = Path(__file__).parent / "stored"
ABOUT_THE_INPUTS = {"files", "hub_info", "raw_records", "raw_spans"}


def write_mesh():
    """`monday/` has a caller whose receiver comes in `tuesday/`, and an execution that ends only there."""
    failure = {"code": "step.failed", "message": "it failed", "cause": {"code": "bank.closed", "message": "closed"}}
    cost = {"caller": "agent", "model": "small", "inputTokens": 10, "outputTokens": 2, "costUsd": 0.25}
    caller = record(
        "shop",
        "order",
        seconds=60,
        rootExecutionId="session",
        spend={"totalUsd": 0.25, "calls": 1, "trace": [cost]},
        steps=[step(usd=0.25)],
        children=[child("z", toolCalls=[call("k", ("bank", "pay"))]), child("a", toolCalls=[call("l", ("post", "p"))])],
        pauses=[{"executionId": "order", "askedAt": at(10), "resolvedAt": at(50)}],
    )
    receiver = record("bank", "pay", start=1, usd=0.5, status="failed", error=failure, origin=origin("shop", "z", "k"))
    export(Path("monday/records.jsonl"), caller, record("shop", "slow", start=5, seconds=None, status="running"))
    export(Path("tuesday/records.jsonl"), receiver, record("shop", "slow", start=5, seconds=86_400, usd=2))
    save(Path("monday/shop.json"), snapshot("shop", imports=[a2a_import("bank")]))
    save(Path("monday/bank.json"), snapshot("bank", exports=[a2a_export()]))
    save(
        Path("tuesday/bank.json"),
        snapshot("bank", "2.0.0", exports=[a2a_export(accepts=fields({"n": {"type": "number"}}))]),
    )
    save(Path("monday/evals.json"), eval_run("shop", passed=(3, 1)))


def write_traces():
    """`spans.jsonl` has a request through two services, of which the second fails."""
    spans = (
        span(1, None, agent("helper") | {"user.id": "user-1", "plan": "gold"}, error="gave up"),
        span(2, 1, chat(9, cost=0.25), at=(0, 1)),
        span(3, 1, tool("ask"), error=""),
        span(4, 3, kind=CLIENT, error=""),
        span(5, 4, {"error.type": "Closed"}, service="stock", error="closed"),
    )
    return traces_file("spans.jsonl", trace("desk", *spans))


def views_of(*paths, but=(), **options):
    """The rows of every view that does not speak of the inputs."""
    with meshhub.load(*paths, **options) as hub:
        names = sorted(public_views().keys() - ABOUT_THE_INPUTS - set(but))
        return {name: hub.sql(f"from {name} order by all").to_arrow_table().to_pylist() for name in names}


def shown(cli, *arguments):
    """The result of `show --json`, but for what it says of the inputs."""
    return cli("show", *arguments, "--json").result | {"inputs": None}


def selected(query, *paths):
    with meshhub.load(*paths) as hub:
        return hub.sql(query).fetchall()


def unpacked(name):
    Path(name).write_bytes(gzip.decompress((STORED / f"{name}.gz").read_bytes()))
    return name
