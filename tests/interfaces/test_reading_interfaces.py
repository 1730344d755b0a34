"""A tool list or an agent card reads the same in every form that it is saved in, and a bad one names its fault."""

import gzip
import json
import shutil
import zipfile
from pathlib import Path

import pytest
from msgspec.structs import replace

import meshhub
from meshhub.formats.interfaces.documents import read_interface
from meshhub.model.interfaces import Card, Skill, Transport
from tests.interfaces.published import RECORDED, card, publish, published_tool, tool_list

GET = published_tool()


def read(path):
    return replace(read_interface(json.loads(Path(path).read_text()), str(path))[0], file="")


def names_in(*paths):
    with meshhub.load(*paths) as hub:
        return [(each.kind, each.name, each.version) for each in hub.interfaces]


@pytest.mark.parametrize(
    "forms",
    [
        ("sdk", "sdk-snake-case", "json-rpc"),
        ("fastmcp-4-as-mcp", "fastmcp-4-as-fastmcp"),
        ("fastmcp-2-as-mcp", "fastmcp-2-as-fastmcp"),
    ],
)
def test_the_forms_of_one_server_are_one_tool_list(forms):
    first, *others = (read(*(RECORDED / form).glob("*1.4.0.json")) for form in forms)
    assert (first.kind, first.title) == ("mcp.tools", "crm 1.4.0")
    assert list(first.offers) == ["get_balance", "get_customer", "ping", "read_notes", "search", "send_fax"]
    customer = first.offers["get_customer"]
    assert (customer.hints, customer.description) == ({"readOnlyHint": True}, "Finds one customer.")
    assert (customer.input_schema["required"], customer.output_schema["required"]) == (["id"], ["name"])
    assert others == [first] * len(others)


@pytest.mark.parametrize(
    ("form", "protocol"), [("a2a-0.3", "0.3"), ("a2a-both", "0.3"), ("a2a-1.0", "1.0"), ("a2a-1.0-snake-case", "1.0")]
)
def test_a_card_is_the_same_in_both_versions_of_the_protocol(form, protocol):
    found = read(RECORDED / form / "1.5.0.json")
    assert (found.kind, found.title) == ("a2a.card", "billing 1.5.0")
    assert found.card == Card(
        skills=[Skill(name="quote", description="Makes a quote.", input_modes=["text/plain"])],
        transports=[Transport("JSONRPC", protocol)],
        capabilities=["pushNotifications"],
        required_extensions=[],
        input_modes=["text/plain"],
        output_modes=["text/plain"],
        credentials=[["http bearer"]],
    )


def test_a_files_name_gives_the_name_and_the_version():
    publish("hub/billing-api@2.0.0-rc.1.json", tool_list(GET))
    publish("hub/bare@1.json", [GET])
    publish("hub/agents/bare@1.json", card())
    publish("hub/me@work/unversioned.json", {"server_info": {"name": "plain", "version": ""}, "tools": []})
    Path("hub/packed@3.json.gz").write_bytes(gzip.compress(json.dumps({"tools": [GET]}).encode()))
    Path("hub/shell@4.json").write_text(json.dumps({"tools": [GET]}), "utf-16")
    with zipfile.ZipFile("hub/ci.zip", "w") as archive:
        archive.writestr("zipped@5.json", json.dumps({"tools": [GET]}))
    assert sorted(names_in("hub"), key=str) == [
        ("a2a.card", "bare", "1"),
        ("mcp.tools", "bare", "1"),
        ("mcp.tools", "billing-api", "2.0.0-rc.1"),
        ("mcp.tools", "packed", "3"),
        ("mcp.tools", "plain", None),
        ("mcp.tools", "shell", "4"),
        ("mcp.tools", "zipped", "5"),
    ]


def test_copies_are_one_and_two_different_files_of_a_version_are_refused(cli):
    publish("hub/a.json", tool_list(GET, published_tool("put")))
    publish("hub/b.json", tool_list(published_tool("put"), GET))
    publish("hub/card.json", card())
    assert names_in("hub") == [("mcp.tools", "crm", "1.4.0"), ("a2a.card", "crm", "1.4.0")]
    publish("hub/c.json", tool_list(GET))
    error = cli("validate", "hub", "--json").result["faults"][0]
    assert error["code"] == "hub.duplicate-application"
    assert error["message"].startswith("crm 1.4.0 is described twice: by hub/a.json and by hub/c.json")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ({"tools": [GET]}, "this tool list does not name its application: call the file NAME@VERSION.json"),
        (tool_list(GET, {"name": "put"}), "tools[1].inputSchema is missing"),
        ({"result": tool_list(GET | {"name": 7})}, "result.tools[0].name is not a string"),
        (tool_list(GET | {"outputSchema": "{}"}), "tools[0].outputSchema is not an object"),
        (tool_list(GET | {"annotations": {"readOnlyHint": "true"}}), "annotations.readOnlyHint is not a boolean"),
        (tool_list(GET, version=1.4), "serverInfo.version is not a string"),
        (card({"name": "Ask"}), "skills[0].id is not a string"),
        (card(defaultInputModes="text/plain"), "defaultInputModes is not an array"),
        ({"jsonrpc": "2.0", "error": {"message": "No session"}},
         'is a server\'s error and not its tool list or agent card: "No session"'),
        (f"event: message\r\ndata: {json.dumps(tool_list(GET))}\r\n\r\n", "is a stream of server-sent events"),
        ({"name": "a plugin", "version": "1", "skills": ["./one"]}, "--exclude leaves it out"),
        ({"tools": [{"type": "function", "function": {"name": "get"}}]}, "--exclude leaves it out"),
    ],
)  # fmt: skip
def test_a_bad_file_names_its_fault(cli, content, words):
    Path("in.json").write_text(content if isinstance(content, str) else json.dumps(content))
    outcome = cli("show", "in.json", "--json")
    assert (outcome.status, outcome.error["code"]) == (3, "hub.input-schema") and words in outcome.error["message"]


def test_a_schema_past_the_limit_is_refused(cli):
    deep = json.loads('{"not":' * 101 + "{}" + "}" * 101)
    assert (
        cli("show", publish("in.json", tool_list(published_tool(takes=deep))), "--json").error["code"]
        == "hub.input-limit"
    )


def test_a_name_that_stands_twice_is_warned_of_unless_it_says_the_same():
    assert read_interface(tool_list(GET, GET), "in.json")[1] == []
    found, warnings = read_interface(tool_list(GET, published_tool(takes={})), "in.json")
    assert [each.input_schema for each in found.tools] == [GET["inputSchema"]]
    assert warnings == ["in.json: lists more than one tool called get; only the first is read"]


def test_an_export_keeps_them(cli):
    shutil.copytree(RECORDED / "fastmcp-4-as-mcp", "hub")
    shutil.copy(RECORDED / "a2a-1.0" / "1.5.0.json", "hub/card.json")
    with meshhub.load("hub") as hub:
        expected = hub.interfaces
    assert cli("export", "hub", "--out", "kept.duckdb").status == 0
    shutil.rmtree("hub")
    with meshhub.load("kept.duckdb") as hub:
        assert (hub.interfaces, hub.applications) == (expected, ["billing", "crm"])
