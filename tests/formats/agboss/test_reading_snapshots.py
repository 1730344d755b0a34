"""A snapshot gives its application in one spelling, or names the field at fault."""

import msgspec
import pytest

from meshhub.common import limits
from meshhub.formats.agboss.snapshots import read_snapshot
from meshhub.model.declared import Channel, Node, Target, Tool, Workflow
from tests.support.declared import TEXT, a2a_export, a2a_import, fields, mcp_export, mcp_import, snapshot, workflow
from tests.support.documents import changed, check, described, refusal

CONTRACTS = "result.application.contracts"


def full():
    return snapshot(
        "shop",
        "2.0.0",
        exports=[a2a_export("sell"), mcp_export(expose="stock")],
        imports=[a2a_import("bank", "pay", finishes=["paid"]), mcp_import("maps", expose="places")],
        workflows=[workflow("sale", nodes={"clerk": "agent", "odd": "new-kind"}, tools=["add", ("find", "server")])],
        roles=["approvers"],
    )


def test_a_snapshot_keeps_what_it_describes():
    shop = described(full())
    assert (shop.name, shop.version, shop.file) == ("shop", "2.0.0", "shop.json")
    assert shop.channels == [Channel("approvers", True)]
    nodes = [Node("clerk", "agent"), Node("odd", "new-kind")]
    tools = [Tool("add", "local"), Tool("find", "mcp", "server")]
    assert shop.workflows == [Workflow("sale", "1.0.0", "config", nodes, tools)]
    assert [(each.contract, each.target) for each in shop.contracts.imports] == [
        ("client", Target("bank", "pay", ["paid"])),
        ("server.lookup", Target("maps", "places")),
    ]


@pytest.mark.parametrize(
    "path",
    [
        "extra",
        "result.workflows[0].extra",
        f"{CONTRACTS}.exports[0].tool",
        f"{CONTRACTS}.exports[1].start",
        f"{CONTRACTS}.imports[0].tool",
        f"{CONTRACTS}.imports[1].target.start",
    ],
)
def test_a_field_that_is_not_read_may_hold_anything(path):
    assert described(changed(full(), path, {"any": [1]})) == described(full())


@pytest.mark.parametrize(
    ("path", "value", "problem"),
    [
        ("ok", "true", "is not a boolean"),
        ("schema", "1", "is not a number"),
        ("result", [], "is not an object"),
        ("result.application.name", None, "is not a string"),
        ("result.application.version", 2, "is not a string"),
        ("result.application.channels[0].isRole", 1, "is not a boolean"),
        ("result.workflows", {}, "is not an array"),
        ("result.workflows[0].nodes[1].kind", 0, "is not a string"),
        ("result.workflows[0].tools[1].server", [], "is not a string"),
    ],
)
def test_a_mistyped_field_is_named(path, value, problem):
    assert refusal(read_snapshot, changed(full(), path, value)) == f"[hub.input-schema] f.json: {path} {problem}"


def test_a_newer_schema_is_refused():
    assert refusal(read_snapshot, full() | {"schema": 2}) == (
        "[hub.input-schema] f.json: describe schema 2 is not supported; this meshhub reads schema 1: upgrade meshhub"
    )


def test_a_failed_describe_is_refused_with_its_cause_on_one_line():
    failed = {"schema": 1, "ok": False, "command": "describe", "error": {"message": "no config\n  found"}}
    assert refusal(read_snapshot, failed) == (
        '[hub.input-schema] f.json: is the output of a failed describe ("ok": false): no config found'
    )


@pytest.mark.parametrize(
    ("path", "value", "problem"),
    [
        ("", "none", "is not an object"),
        (".exports[0].outputs[0].finish", None, "is not a string"),
        (".imports[0].target", None, "is not an object"),
        (".imports[0].input", None, "is not an object"),
        (".imports[1].usedBy[0].tool", 3, "is not a string"),
        (".schemas", [], "is not an object"),
        (".schemas.Sent.jsonSchema", "{}", "is not an object"),
    ],
)
def test_contracts_that_do_not_parse_cost_a_warning_and_not_the_snapshot(path, value, problem):
    shop, warnings = read_snapshot(changed(full(), CONTRACTS + path, value), "f.json")
    assert (shop.name, shop.contracts) == ("shop", None)
    assert warnings == [f"f.json: {CONTRACTS}{path} {problem}; no declared contracts read from this snapshot"]


def respelled(value):
    if isinstance(value, dict):
        return {{"skill": "start", "expose": "endpoint"}.get(key, key): respelled(each) for key, each in value.items()}
    return [respelled(each) for each in value] if isinstance(value, list) else value


def test_every_spelling_reads_the_same():
    assert respelled(full()) != full()
    assert described(respelled(full())) == described(full())


@pytest.mark.parametrize(("consumer_spelling", "producer_spelling"), [(respelled, dict), (dict, respelled)])
def test_spellings_meet_in_one_hub(consumer_spelling, producer_spelling):
    consumer = snapshot("a", imports=[a2a_import("b"), mcp_import("b")])
    producer = snapshot("b", exports=[a2a_export(), mcp_export()])
    pairings = check(consumer_spelling(consumer), producer_spelling(producer)).pairings
    assert [(each.export.kind, each.problems) for each in pairings] == [("a2a", []), ("mcp", [])]


@pytest.mark.parametrize("path", ["exports[0].start", "exports[1].endpoint", "imports[0].target.start"])
def test_a_fault_is_named_in_the_spelling_of_the_file(path):
    _, [warning] = read_snapshot(changed(respelled(full()), f"{CONTRACTS}.{path}", 7), "f.json")
    assert warning.startswith(f"f.json: {CONTRACTS}.{path} is not a string")


def test_a_contract_of_an_unknown_kind_is_kept_with_a_warning():
    shop, warnings = read_snapshot(snapshot("a", exports=[{"kind": "rpc"}], imports=[a2a_import("b", kind="rpc")]), "f")
    assert [each.kind for each in shop.contracts.exports + shop.contracts.imports] == ["rpc", "rpc"]
    assert warnings == [f'f: {CONTRACTS}.imports[0] is of the unknown kind "rpc", and is not checked']


def test_half_a_surrogate_pair_can_be_written_out_again():
    cut = "cut\ud83d"
    shop = described(snapshot(cut, exports=[a2a_export(cut, accepts=fields(**{cut: {"enum": [cut]}}))]))
    assert shop.name == "cut\ufffd"
    assert msgspec.json.encode(shop).decode().count("cut\ufffd") == 6  # with the file's name and `required`


@pytest.mark.parametrize(
    "wrap", [lambda inner: fields(a=inner), lambda inner: {"items": inner}, lambda inner: {"anyOf": [inner]}]
)
def test_a_schema_may_nest_up_to_the_limit(wrap):
    schema = TEXT | {"enum": ["a"]}
    for _ in range(limits.SCHEMA_DEPTH - 1):
        schema = wrap(schema)
    assert described(snapshot("a", exports=[mcp_export(accepts=schema)])).contracts.schemas == {"Accepted": schema}
    assert refusal(read_snapshot, snapshot("a", exports=[mcp_export(accepts=wrap(schema))])) == (
        f"[hub.input-limit] f.json: {CONTRACTS}.schemas.Accepted.jsonSchema nests past the limit of 100 levels"
    )
