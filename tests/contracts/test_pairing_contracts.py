"""Each import is paired with an export, and a problem says whom it reaches."""

import msgspec
import pytest

from meshhub.analysis.suites import latest_suites
from meshhub.common import limits
from meshhub.contracts.federation import check_contracts, unstable_reach
from meshhub.formats.agboss.eval_runs import read_eval_run
from meshhub.formats.agboss.snapshots import read_snapshot
from meshhub.model.federation import Reach, UnstableReach
from meshhub.model.observed import Edge
from tests.support.declared import TEXT, a2a_export, a2a_import, dto, eval_run, fields, mcp_export, mcp_import, snapshot
from tests.support.documents import check, described, messages

NUMBER = {"type": "number"}
TEXT_FOR_NUMBER = "the value may be string; only number is accepted"


def meeting(imported, *exports):
    return snapshot("shop", imports=[imported]), snapshot("bank", exports=exports)


def test_an_edge_and_its_problem_have_their_keys():
    imported = a2a_import("bank", "pay", client="teller", used_by=[("sale", "charge"), ("refund", "credit")])
    found = check(*meeting(imported, a2a_export("pay", accepts=dto("Payment", NUMBER))))
    used_by = [{"workflow": "sale", "tool": "charge"}, {"workflow": "refund", "tool": "credit"}]
    assert msgspec.to_builtins(found.edges) == [
        {"from": "shop", "to": "bank", "kind": "a2a", "contract": "teller", "target": "pay", "usedBy": used_by}
        | {"isDangling": False, "problems": ["federation.incompatible-schema"]}
    ]
    assert msgspec.to_builtins(found.problems) == [
        {
            "code": "federation.incompatible-schema",
            "producer": "bank › pay",
            "consumer": "shop › teller",
            "message": f"input Payment: {TEXT_FOR_NUMBER}",
            "file": "shop.json",
            "blastRadius": [{"application": "shop"} | use for use in used_by],
            "isWarning": False,
            "reasons": [{"path": "", "rule": "type", "text": TEXT_FOR_NUMBER}],
            "example": "",
        }
    ]


def test_an_mcp_contract_is_named_by_server_and_tool():
    found = check(
        *meeting(mcp_import("bank", "rates", expose="desk"), mcp_export("rates", expose="desk", accepts=NUMBER))
    )
    assert [(edge.kind, edge.contract, edge.target) for edge in found.edges] == [("mcp", "server.rates", "desk")]
    assert [(each.producer, each.consumer) for each in found.problems] == [("bank › rates", "shop › server.rates")]


@pytest.mark.parametrize(
    ("imported", "export", "producer"),
    [
        (a2a_import("bank", "pay"), a2a_export("other"), "bank › pay"),
        (a2a_import("bank", "pay"), mcp_export("pay", expose="pay"), "bank › pay"),
        (mcp_import("bank", "rates"), mcp_export("other"), "bank › mcp rates"),
        (mcp_import("bank", "rates"), mcp_export("rates", expose="other"), "bank › mcp rates"),
    ],
)
def test_a_target_that_is_not_exported_is_missing(imported, export, producer):
    assert [(each.code, each.producer, each.message) for each in check(*meeting(imported, export)).problems] == [
        ("federation.missing-target", producer, f"{producer}: no such export")
    ]


def test_third_parties_are_no_edges():
    foreign = a2a_import(None, sends=None, expects=None)
    assert check(snapshot("shop", imports=[foreign, mcp_import(None)])).edges == []


def test_a_producer_with_no_snapshot_dangles_and_one_with_no_contracts_is_undeclared():
    found = check(snapshot("shop", imports=[a2a_import("gone"), a2a_import("old")]), snapshot("old", contracts=None))
    assert [(each.edge.is_dangling, each.is_checked) for each in found.pairings] == [(True, False), (False, False)]
    assert (found.undeclared, found.problems) == (["old"], [])


def test_an_unknown_kind_is_an_edge_that_is_never_said_to_hold():
    shop, _ = read_snapshot(snapshot("shop", imports=[a2a_import("bank", kind="rpc")]), "shop.json")
    [pairing] = check_contracts({"shop": shop, "bank": described(snapshot("bank"))}).pairings
    assert (pairing.edge.kind, pairing.is_checked, pairing.problems) == ("rpc", False, [])


def test_only_the_newest_snapshots_count():
    found = check(
        snapshot("shop", "1.9", imports=[a2a_import("bank", "old")]),
        snapshot("bank", "2.10", imports=[a2a_import("shop", "back")]),
        snapshot("bank", "2.9", exports=[a2a_export("new")]),
        snapshot("shop", "1.10", imports=[a2a_import("bank", "new")]),
    )
    assert [each.message for each in found.problems] == ["bank › new: no such export", "shop › back: no such export"]


@pytest.mark.parametrize(
    ("finishes", "refused"), [(None, ["paid", "late"]), (["late", "free"], ["late"]), (["free"], [])]
)
def test_each_expected_output_is_a_problem_of_its_own(finishes, refused):
    export = a2a_export(outputs={"paid": dto("Receipt", TEXT), "free": NUMBER, "late": dto("Receipt", TEXT)})
    found = check(*meeting(a2a_import("bank", expects=dto("Sum", NUMBER), finishes=finishes), export))
    expected = [f"output of {finish} (Receipt) for Sum: {TEXT_FOR_NUMBER}" for finish in refused]
    assert [each.message for each in found.problems] == expected
    assert found.edges[0].problems == (["federation.incompatible-schema"] if refused else [])


def test_the_producer_receives_the_input_and_the_consumer_the_output():
    narrow, wide = {"type": "integer"}, NUMBER
    fitting = a2a_import("bank", sends=narrow, expects=wide), a2a_export(accepts=wide, outputs={"done": narrow})
    swapped = a2a_import("bank", sends=wide, expects=narrow), a2a_export(accepts=narrow, outputs={"done": wide})
    assert messages(*meeting(*fitting)) == []
    assert [message.split()[0] for message in messages(*meeting(*swapped))] == ["input", "output"]


def test_an_export_with_no_input_accepts_any():
    assert messages(*meeting(a2a_import("bank", sends=NUMBER), a2a_export(accepts=None))) == []


def test_an_mcp_import_with_no_input_sends_an_empty_object():
    imported = mcp_import("bank", sends=None)
    assert messages(*meeting(imported, mcp_export(accepts=fields([], a=TEXT)))) == []
    assert messages(*meeting(imported, mcp_export(accepts=fields(a=TEXT, b=TEXT)))) == [
        'input Accepted: field "a" is now required; the sender does not send it; '
        'field "b" is now required; the sender does not send it'
    ]


def test_equal_hashes_need_no_schemas():
    imported = mcp_import("bank", sends={"dto": "Unlisted", "schemaHash": "same"})
    assert messages(*meeting(imported, mcp_export(accepts=dto("Other", NUMBER) | {"schemaHash": "same"}))) == []


@pytest.mark.parametrize("side", ["sends", "accepts"])
def test_a_dto_that_is_not_listed_cannot_be_compared(side):
    payloads = {"sends": TEXT, "accepts": TEXT, side: {"dto": "Accepted", "schemaHash": "other"}}
    pair = mcp_import("bank", sends=payloads["sends"]), mcp_export(accepts=payloads["accepts"])
    assert messages(*meeting(*pair)) == ["input Accepted: no schema to compare (its snapshot lists none)"]


def test_one_dto_name_means_each_snapshots_own_schema():
    pair = mcp_import("bank", sends=dto("Same", TEXT)), mcp_export(accepts=dto("Same", NUMBER))
    assert messages(*meeting(*pair)) == [f"input Same: {TEXT_FOR_NUMBER}"]


def test_a_comparison_past_the_limit_is_unchecked(monkeypatch):
    monkeypatch.setattr(limits, "SCHEMA_COMPARISONS", 2)
    sent = fields(a=TEXT, b=TEXT, c=TEXT)
    found = check(*meeting(a2a_import("bank", sends=sent), a2a_export(accepts=fields(a=TEXT, b=TEXT, c=NUMBER))))
    assert (found.problems, [(each.consumer, each.message) for each in found.unchecked]) == (
        [],
        [("shop › client", "input Accepted: the value could not be compared within the limit of 2 steps")],
    )


def test_a_lost_suite_reaches_declared_then_observed_consumers():
    runs = [
        eval_run("bank", "lost", passed=[3, 0]),
        eval_run("bank", "kept"),
        eval_run("alone", passed=[1]),
        eval_run("shop"),
    ]
    imports = [a2a_import("bank", used_by=[("sale", "pay"), ("refund", "pay")]), a2a_import("other")]
    pairs = [("app", "bank"), ("bank", "bank"), ("bank", "shop")]
    observed = [Edge(caller, receiver, 1, ["flow"], ["tool"], 0) for caller, receiver in pairs]
    suites = latest_suites(read_eval_run(run, "run.json") for run in runs)
    consumers = [Reach("shop", ["refund", "sale"], ["pay"], "declared"), Reach("app", ["flow"], ["tool"], "observed")]
    assert unstable_reach(suites, check(snapshot("shop", imports=imports)).edges, observed) == [
        UnstableReach("alone", ["suite"], []),
        UnstableReach("bank", ["lost"], consumers),
    ]


def test_an_empty_skill_means_the_producers_only_a2a_export():
    shop = snapshot("shop", imports=[a2a_import("bank", "")])
    only = a2a_export("pay", accepts={"type": "number"})
    (pairing,) = check(shop, snapshot("bank", exports=[mcp_export(), only])).pairings
    assert (pairing.edge.target, pairing.edge.problems) == ("pay", ["federation.incompatible-schema"])
    for exports in ([mcp_export()], [only, a2a_export("refund")]):
        assert check(shop, snapshot("bank", exports=exports)).edges[0].problems == ["federation.missing-target"]
