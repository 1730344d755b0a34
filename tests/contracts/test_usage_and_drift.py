import meshhub
from meshhub.model.drift import Route, UndescribedConfig, UndescribedVersion, UnusedExport
from meshhub.model.observed import Usage
from tests.support.contract_meshes import bank, shop
from tests.support.declared import a2a_export, a2a_import, eval_run, mcp_export, mcp_import, snapshot, workflow
from tests.support.places import DEMO
from tests.support.records import at, call, child, origin, record


def usage(folder, **options):
    with meshhub.load(folder, **options) as hub:
        return [edge.usage for edge in hub.declared_edges]


def drift(folder):
    with meshhub.load(folder) as hub:
        return hub.drift


def test_usage_counts_the_contracts_tools_in_its_workflows_answered_or_not(write):
    calls = [
        call("k1", ("bank", "b1"), startedAt=at(1)),
        call("k2", status="timed-out", startedAt=at(2)),
        call("k3", ("bank", "b3"), refused=True),
        call("k4", status="declined"),
        call("k5", tool="another", status="failed", startedAt=at(900)),
    ]
    first = record(
        "shop", "s1", toolCalls=calls, children=[child("c", "inner", toolCalls=[call("k6", status="failed")])]
    )
    folder = write(
        shop(used_by=[("flow", "tool"), ("inner", "tool"), ("flow", "tool")]),
        first,
        first,
        record("shop", "s2", start=30, toolCalls=[call("k7")]),  # an untimed call is seen when its record started
        record("shop", "s3", "elsewhere", start=800, toolCalls=[call("k8")]),
        record("other", "o1", start=700, toolCalls=[call("k9")]),
    )
    assert usage(folder) == [Usage(True, calls=6, failed_calls=3, last_seen_at=at(30))]
    assert usage(folder, since=at(10)) == [Usage(True, calls=1, failed_calls=0, last_seen_at=at(30))]


def test_usage_is_unknown_without_the_consumers_records_and_zero_with_them(write):
    received = record("bank", "b1", origin=origin("shop", "s1", "k", tool="tool"))
    assert usage(write(shop(), received)) == [Usage(is_known=False)]
    folder = write(shop(), record("shop", "s1"))
    assert usage(folder) == [Usage(True, calls=0, failed_calls=0)]
    assert usage(folder, since=at(5)) == [Usage(is_known=False)]


def test_a_call_is_declared_only_by_a_contract_of_its_workflow_and_tool(write):
    calls = [
        call("k1", ("bank", "b1")),
        call("k2", ("bank", "b2"), tool="back-door", status="failed", startedAt=at(4)),
        call("k3", ("bank", "b3"), tool="back-door", startedAt=at(7)),
        call("k4", ("post", "p1")),
    ]
    found = drift(
        write(
            shop(),
            snapshot("early", contracts=None),
            record("shop", "s1", toolCalls=calls),
            record("bank", "b4", origin=origin("shop", "s9", "k9")),  # no tool named, and the workflow is declared
            record("bank", "b5", origin=origin("early", "e1", "k")),
            record("bank", "b6", origin=origin("stranger", "x1", "k")),
        )
    )
    route = {"from_": "shop", "workflow": "flow"}
    assert found.undeclared_calls == [
        Route(**route, to="bank", tool="back-door", calls=2, failed_calls=1, last_seen_at=at(7)),
        Route(**route, to="post", tool="tool", calls=1, failed_calls=0, last_seen_at=at(0)),
    ]
    assert [each.from_ for each in found.unchecked_calls] == ["early", "stranger"]
    assert found.count == 2


def test_a_contract_is_unused_only_if_its_consumer_has_records_and_nobody_saw_a_call(write):
    imports = [a2a_import("bank", client=name, used_by=[("flow", name)]) for name in ("idle", "dead", "received")]
    folder = write(
        snapshot("shop", imports=imports),
        snapshot("silent", imports=imports),
        record("shop", "s1", toolCalls=[call("k", tool="dead", status="failed")]),
        record("bank", "b1", origin=origin("shop", "s2", "k2", tool="received")),
    )
    assert [(each.from_, each.contract) for each in drift(folder).unused_contracts] == [("shop", "idle")]


def test_an_export_is_unused_if_nothing_imports_it_and_no_record_shows_it_called(write):
    skills = [a2a_export(name, workflow=name) for name in ("imported", "called", "idle")]
    folder = write(
        snapshot("bank", exports=[*skills, *map(mcp_export, ("imported", "called", "idle"))]),
        snapshot("shop", imports=[a2a_import("bank", "imported"), mcp_import("bank", "imported")]),
        record("bank", "b1", "called", origin=origin("stranger", "x", "k")),
        record("bank", "b2", "idle"),  # started by its own users
        record("shop", "s1", toolCalls=[call("k", ("bank", "m1"), tool="called")]),
    )
    assert drift(folder).unused_exports == [
        UnusedExport("bank", "a2a", "idle", "agent", unexplained_calls=1),
        UnusedExport("bank", "mcp", "idle", "mcp", unexplained_calls=1),
    ]


def test_versions_and_configurations_are_held_against_every_snapshot(write):
    def ran(number, version, config_hash):
        named = {"application": {"name": "bank", "version": version}}
        return (
            record("bank", f"b{number}", start=number)
            | named
            | {"workflow": {"name": "flow", "configHash": config_hash}}
        )

    found = drift(
        write(
            bank(version="1.10.0"),
            snapshot("bank", "1.9.0", workflows=[workflow(config_hash="earlier")]),
            ran(1, "1.9.0", "earlier"),
            ran(2, "1.10.0", "edited"),
            ran(3, "1.11.0", "config"),
            ran(4, "1.11.0", None),
            ran(5, None, None),
            eval_run("bank", version="1.11.0", ended=90, configHash="edited"),
        )
    )
    assert found.undescribed_versions == [UndescribedVersion("bank", "1.11.0", ["1.9.0", "1.10.0"], 2, 1, at(90))]
    assert found.undescribed_configs == [UndescribedConfig("bank", "flow", "edited", 1, 1, at(90))]


def test_the_demo_drifts_as_its_readme_says():
    found = drift(DEMO)
    assert [(each.from_, each.to) for each in found.undeclared_calls] == [("orders", "billing")]
    assert [(each.from_, each.to) for each in found.unused_contracts] == [("shipping", "catalog")]
    assert [each.name for each in found.unused_exports] == ["price-history-tool"]
    assert [(each.application, each.version) for each in found.undescribed_versions] == [("shipping", "0.8.1")]
    assert "orders" in [each.application for each in found.undescribed_configs]
