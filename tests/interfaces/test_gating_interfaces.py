"""A break fails the gate unless the calls prove that nobody would meet it."""

import json
import shutil
from pathlib import Path

import pytest

import meshhub
from meshhub.gate.formats import FORMATS
from tests.interfaces.published import (
    DAY,
    card,
    http_call,
    mcp_call,
    publish,
    published_tool,
    request,
    served,
    tool_list,
    trace_into_hub,
)
from tests.shards.cutting import UNCUT, shards_of, whole_weight
from tests.support.contract_meshes import finding, found
from tests.support.declared import TEXT, fields, mcp_import, snapshot
from tests.support.files import settle
from tests.support.places import ROOT
from tests.support.records import at, call, record
from tests.support.spans import SERVER, agent, span

GET, FAX = published_tool("get"), published_tool("fax")
NEEDS_REGION = published_tool("get", fields(id=TEXT, region=TEXT))
REMOVED, INPUT = ("interface.removed", "crm"), ("interface.incompatible-input", "crm")


@pytest.fixture
def deploy(check):
    """Gates a candidate of these tools. Version 1.4.0, with `get` and `fax`, is in the hub."""
    publish("hub/crm.json", tool_list(GET, FAX))

    def run(*tools, options=(), config=None, version="1.5.0", **more):
        return check(
            "--candidate", publish("next.json", tool_list(*tools, version=version, **more)), *options, config=config
        )

    return run


def test_a_break_names_its_callers(deploy):
    trace_into_hub(mcp_call("get"), mcp_call("get", at=DAY), mcp_call("get", "sales", at=60), mcp_call("fax", "post"))
    outcome = deploy(NEEDS_REGION, FAX)
    assert (outcome.status, outcome.result["checked"]) == (5, 2)
    assert outcome.err.splitlines()[:4] == [
        "FAILED [interface.incompatible-input] crm › get",
        '  finding: field "region" is now required',
        '  example: {"id":""}',
        "  callers: support (2 calls, last seen 17 Oct 09:00), sales (1 call, last seen 16 Oct 09:01)",
    ]
    broken = finding(outcome, *INPUT)
    assert (broken["contract"], broken["callers"][0]) == (
        "get",
        {"application": "support", "workflows": ["triage"], "calls": 2, "lastSeenAt": at(DAY)},
    )


def test_a_break_of_an_unused_tool_is_unchecked_and_says_for_how_long(deploy):
    trace_into_hub(mcp_call("get"), mcp_call("get", at=3 * DAY), mcp_call("fax", at=-DAY))
    outcome = deploy(GET, options=("--since", at(0)))
    unused = finding(outcome, *REMOVED)
    assert (outcome.status, unused["status"], unused["callers"]) == (0, "unchecked", [])
    assert (unused["message"], unused["unusedForMs"]) == (
        "the tool is gone; it was unused for 3.0 days",
        3 * DAY * 1000,
    )
    assert deploy(GET, options=("--since", at(0), "--strict")).status == 5
    assert found(deploy(GET), "failed") == [REMOVED]


def job(name):
    return request("crm", span(1, None, name=name, kind=SERVER))


WRITER = span(5, 4, agent("writer"), at=(1, 2), service="crm")
# By the name of a server that drops `fax`: its requests, the finding's status, and what that says of callers.
USAGES = {
    "no calls": ([], "failed", {}),
    "a call names no tool": ([mcp_call("get"), http_call("look it up")], "failed", {"possibleCallers": ["support"]}),
    "a request from outside names none": ([mcp_call("get"), job("POST /mcp")], "failed", {}),
    "an untraced caller": (
        [mcp_call("get"), request("crm", served(1, None, "fax", 0))],
        "failed",
        {"untracedCalls": 1},
    ),
    "used under another name": ([mcp_call("fax", known_as="get")], "failed", {"callers": ["support"]}),
    "the tool runs an agent": ([mcp_call("fax", known_as="get", inner=[WRITER])], "failed", {"callers": ["support"]}),
    "only the caller names it": ([http_call("fax")], "failed", {"callers": ["support"]}),
    "only a job ran": ([job("reindex")], "failed", {}),
    "its name is used for another": ([mcp_call("get", known_as="fax")], "unchecked", {}),
    "only the caller names another": ([http_call("get")], "unchecked", {}),
    "the rest is for no tool": ([mcp_call("get"), job("reindex"), job("resources/read")], "unchecked", {}),
    "only the server is traced": ([request("crm", served(1, None, "get", 0))], "unchecked", {}),
}


def test_what_proves_a_tool_unused(check):
    trace_into_hub(*(json.loads(json.dumps(each).replace("crm", name)) for name in USAGES for each in USAGES[name][0]))
    for name in USAGES:
        publish(f"hub/{name}@1.4.0.json", [GET, FAX])
    outcome = check(*(f"--candidate={publish(f'{name}@2.json', [GET])}" for name in USAGES))
    for name, (_, status, seen) in USAGES.items():
        gone = finding(outcome, REMOVED[0], name)
        told = {key: [each["application"] for each in gone.get(key, ())] for key in ("callers", "possibleCallers")}
        told["untracedCalls"] = gone.get("untracedCalls")
        assert (gone["status"], {key: each for key, each in told.items() if each}) == (status, seen), name


def test_a_sample_proves_no_tool_unused(deploy):
    trace_into_hub(mcp_call("get", traceState="ot=th:8"))
    assert found(deploy(GET), "failed") == [REMOVED]


def test_records_name_callers_too_and_one_tenant_proves_nothing(deploy, write):
    write(record("desk", "1", toolCalls=[call("k", ("crm", "c"), tool="get")]))
    outcome = deploy(NEEDS_REGION)
    assert (found(outcome, "failed"), finding(outcome, *REMOVED)["status"]) == ([INPUT], "unchecked")
    assert finding(outcome, *INPUT)["callers"] == [
        {"application": "desk", "workflows": ["flow"], "calls": 1, "lastSeenAt": at(0)}
    ]
    assert found(deploy(GET, options=("--tenant", "tenant")), "failed") == [REMOVED]


def test_the_spans_of_a_real_server_name_its_tool(check):
    publish("hub/parcels@1.json", [published_tool("find_parcel"), FAX])
    shutil.copy(ROOT / "tests/traces/recorded/fastmcp.jsonl", "hub")
    findings = check("--candidate", publish("parcels@2.json", {"tools": []})).result["findings"]
    assert [(each["contract"], each["status"], [e["calls"] for e in each["callers"]]) for each in findings] == [
        ("find_parcel", "failed", [2]),
        ("fax", "unchecked", []),
    ]


def test_a_skills_usage_is_its_agents_and_both_kinds_deploy_together(deploy):
    publish("hub/card.json", card({"id": "ask"}, {"id": "tell"}))
    trace_into_hub(mcp_call("get"))
    outcome = deploy(GET, FAX, options=("--candidate", publish("card.json", card({"id": "ask"}))))
    gone = finding(outcome, *REMOVED)
    assert (gone["status"], gone["contract"], gone["callers"][0]["application"]) == ("failed", "tell", "support")
    assert "given twice for crm" in deploy(GET, options=("--candidate", "hub/crm.json")).error["message"]


def test_strict_passes_without_agboss_even_under_the_deployed_number(deploy):
    trace_into_hub(mcp_call("get"))
    outcome = deploy(GET, FAX, published_tool("new"), version="1.4.0", options=["--strict"])
    assert (outcome.status, outcome.result["counts"]["passed"]) == (0, 2)
    assert outcome.result["deployed"] == [{"name": "crm", "version": "1.4.0", "file": "hub/crm.json"}]


def test_a_candidate_with_no_deployed_version_is_unchecked(check):
    publish("hub/card.json", card())
    outcome = check("--candidate", publish("hub/crm.json", tool_list(GET)))
    assert (outcome.result["outcome"], found(outcome, "unchecked")) == (
        "nothing-to-check",
        [("check.candidate", "crm")],
    )


def test_a_single_page_is_warned_of(deploy):
    outcome = deploy(GET, nextCursor="2")
    assert (outcome.status, found(outcome, "unchecked")) == (0, [("check.input-warning", None)])
    assert "next.json: is one page of a tool list" in outcome.err


def test_the_deployed_version_is_the_highest_unless_spans_or_the_user_say_otherwise(deploy):
    publish("hub/crm@1.10.0.json", [GET])
    trace_into_hub(mcp_call("fax", version="1.4.0"), mcp_call("get", version="1.10.0", at=60))
    assert deploy(GET, options=["--strict"]).status == 0
    assert found(deploy(GET, options=("--deployed", "crm=v1.4.0")), "failed") == [REMOVED]
    assert found(deploy(GET, config='[applications.crm]\nversion = "1.4.0"'), "failed") == [REMOVED]
    assert "no interface describes crm 2; its" in deploy(GET, options=("--deployed", "crm=2")).error["message"]

    trace_into_hub(mcp_call("get", version="1.10.0"), mcp_call("fax", version="1.4.0", at=60))
    outcome = deploy(NEEDS_REGION)
    versions = [[each["version"] for each in finding(outcome, *code)["versions"]] for code in (REMOVED, INPUT)]
    assert versions == [["1.4.0"], ["1.10.0", "1.4.0"]]


def test_a_pass_against_a_version_that_does_not_run_is_not_taken_on_trust(deploy):
    trace_into_hub(mcp_call("get", version="1.4.1"))
    assert found(deploy(GET, FAX), "unchecked") == [("check.undescribed-version", "crm")]
    publish("hub/saved-too-early.json", tool_list(GET, version="1.5.0"))
    assert found(deploy(GET), "unchecked") == [("check.candidate", "crm")]


def test_an_acceptance_covers_one_tool_and_with_a_message_one_break(deploy):
    def accept(code, contract, more=""):
        return f'[[accept]]\ncode="{code}"\napplication="crm"\ncontract="{contract}"\nreason="agreed"\n{more}\n'

    trace_into_hub(mcp_call("get"))
    config = accept(REMOVED[0], "fax", 'message="the tool is gone"')
    config += accept(INPUT[0], "get", "message='field \"region\" is now required'")
    assert deploy(NEEDS_REGION, config=config, options=["--strict"]).status == 0
    assert found(deploy(config=config), "failed") == [REMOVED]
    assert found(deploy(published_tool("get", fields(id=TEXT, region=TEXT, x=TEXT)), config=config), "failed") == [
        INPUT
    ]


def test_a_tool_list_answers_no_import_of_a_snapshot(deploy, write):
    write(snapshot("desk", imports=[mcp_import("crm")]))
    assert found(deploy(GET, FAX), "unchecked") == [("check.dangling-contract", "desk")]


def test_every_format_has_the_callers():
    publish("hub/crm.json", tool_list(GET, FAX))
    trace_into_hub(mcp_call("fax"))
    with meshhub.load("hub") as hub:
        gate = hub.check(publish("next.json", tool_list(GET)))
    assert [name for name, lines in FORMATS.items() if "last seen 16 Oct 09:00" not in "".join(lines(gate))] == []


def test_calls_of_a_tool_that_the_list_lacks_are_drift(cli, write):
    publish("hub/crm.json", tool_list(GET))
    trace_into_hub(mcp_call("get"), mcp_call("fax", at=60), http_call("a name of its own"))
    write(record("desk", "1", toolCalls=[call("k", ("crm", "c"), tool="fax")]))
    drift = cli("show", "hub", "--json").result["drift"]
    (unlisted,) = drift["unlistedTools"]
    assert (unlisted["application"], unlisted["tool"], unlisted["calls"], unlisted["lastSeenAt"]) == (
        "crm",
        "fax",
        2,
        at(60),
    )
    assert ([each["application"] for each in unlisted["callers"]], drift["uncheckedCalls"]) == (["desk", "support"], [])
    publish("hub/crm.json", tool_list(GET, nextCursor="2"))
    with meshhub.load("hub") as hub:
        assert hub.drift.unlisted_tools == []


def test_diff_lists_the_same_with_what_was_added_and_reworded(cli):
    publish("hub/crm.json", tool_list(GET, FAX))
    trace_into_hub(mcp_call("get"))
    new = publish("next.json", tool_list(NEEDS_REGION | {"description": "Gets."}, published_tool("put"), version="2"))
    outcome = cli("diff", "hub", new, "--json")
    changed = outcome.result["interfaces"]
    assert [(each["code"], each["contract"], len(each["callers"])) for each in changed["findings"]] == [
        ("interface.removed", "fax", 0),
        ("interface.incompatible-input", "get", 1),
    ]
    assert changed["added"] == [{"application": "crm", "kind": "mcp.tools", "contract": "put"}]
    assert changed["descriptionChanged"] == [
        {"application": "crm", "kind": "mcp.tools", "contract": "get", "new": "Gets."}
    ]
    assert "2 breaks of interfaces" in outcome.err and "support (1 call" in outcome.err
    assert "no difference" in cli("diff", Path("hub/crm.json"), "hub/crm.json").out


@pytest.mark.long
def test_the_callers_are_the_same_in_shards(deploy):
    calls = [mcp_call("get", f"desk-{number % 3}", at=number * 7200) for number in range(30)]
    trace_into_hub(*calls, http_call("look it up", at=DAY), request("crm", served(1, None, "fax", 2 * DAY)))
    settle(Path("hub"))
    with shards_of(UNCUT):
        expected = deploy().result
    with shards_of(whole_weight("hub") // 4):
        assert deploy().result == expected
    assert [len(each["callers"]) for each in expected["findings"]] == [0, 3]
