"""What worked against the deployed tool list or agent card must still work against the candidate."""

import json

import pytest

from meshhub.contracts.interface_changes import interface_changes
from meshhub.formats.interfaces.documents import read_interface
from tests.interfaces.published import RECORDED, card, published_tool, tool_list
from tests.schemas.asking import validator
from tests.support.declared import TEXT, fields
from tests.support.places import SHARED, needs_shared

INPUT, OUTPUT, UNCHECKED = "interface.incompatible-input", "interface.incompatible-output", "check.unchecked-schema"
NUMBER, CLOSED = {"type": "number"}, {"additionalProperties": False}


def changes(old, new):
    return interface_changes(*(read_interface(each, "crm@1.json")[0] for each in (old, new)))


def of_one_tool(old, new):
    found = changes(tool_list(published_tool() | old), tool_list(published_tool() | new))
    assert found.compatible == ([] if found.problems else ["get"])
    return [(each.code, each.message) for each in found.problems]


@pytest.mark.parametrize(
    "form", sorted(each.name for each in RECORDED.iterdir() if each.name.startswith(("sdk", "json", "fastmcp")))
)
def test_the_second_release_of_a_real_server(form):
    """`programs/crm.py` has both. `search` only gains: a value, an optional parameter, and a field of its output."""
    found = changes(*(json.loads(path.read_text()) for path in sorted((RECORDED / form).iterdir())))
    assert [(each.contract, each.code) for each in found.problems] == [
        ("get_balance", OUTPUT),
        ("get_customer", INPUT),
        ("read_notes", INPUT),
        ("read_notes", "interface.less-safe"),
        ("send_fax", "interface.removed"),
    ]
    assert [each.example for each in found.problems[:2]] == [{"amount": None}, {"id": ""}]
    assert (found.compatible, found.added, found.redescribed) == (["ping", "search"], ["move"], ["search"])


@pytest.mark.parametrize("form", sorted(each.name for each in RECORDED.glob("a2a*")))
def test_the_second_release_of_a_real_card(form):
    found = changes(*(json.loads(path.read_text()) for path in sorted((RECORDED / form).iterdir())))
    assert [(each.contract, each.code, [reason.rule for reason in each.reasons]) for each in found.problems] == [
        (None, "interface.narrowed", ["capabilities", "transport", "security"]),
        ("quote", "interface.narrowed", ["inputModes"]),
        ("refund", "interface.removed", ["skill"]),
    ]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (fields(id=TEXT), fields(["id"], id=TEXT, more=NUMBER), []),
        ({"type": "object"}, fields([], more=NUMBER), []),
        (None, fields([], more=NUMBER), []),
        (fields(id=TEXT), fields([], id={}), []),
        (fields(id=TEXT), {"$ref": "#/$defs/In", "$defs": {"In": fields(id=TEXT)}}, []),
        (fields(id=TEXT), {"anyOf": [fields(id=TEXT), fields(name=TEXT)]}, []),
        (fields(id={"$ref": "other.json"}), fields(id={"$ref": "other.json"}), []),
        (fields([], id=TEXT), fields(id=TEXT), [(INPUT, 'field "id" is now required')]),
        (fields(id=TEXT), fields(id=NUMBER), [(INPUT, "id may be string; only number is accepted")]),
        (fields([], id=TEXT), {"type": "object"}, [(INPUT, 'field "id" is gone, and would be ignored')]),
        (fields([], id=TEXT), {"additionalProperties": True}, [(INPUT, 'field "id" is gone, and would be ignored')]),
        ({"allOf": [fields([], id=TEXT)]}, fields(), [(INPUT, 'field "id" is gone, and would be ignored')]),
        (fields([], id=TEXT), fields() | CLOSED, [(INPUT, 'field "id" is no longer accepted')]),
        (fields(id=TEXT), fields(id=TEXT | {"format": "shoe"}),
         [(UNCHECKED, 'input: id could not be checked against the keyword "format"')]),
        (fields(id=TEXT), fields(id={"$ref": "other.json"}),
         [(UNCHECKED, 'input: id has no schema to compare ($ref "other.json" leads to none)')]),
    ],
)  # fmt: skip
def test_inputs(old, new, expected):
    assert of_one_tool({"inputSchema": old}, {"inputSchema": new}) == expected


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (None, fields(a=TEXT), None),
        (fields(a=TEXT), fields(a=TEXT, b=TEXT), None),
        (fields(a=TEXT) | CLOSED, fields(a=TEXT, b=TEXT), 'field "b" is new, and the earlier schema does not allow it'),
        (fields(a=TEXT), None, "the tool no longer has an outputSchema"),
        (fields(a=TEXT), fields(), 'field "a" is gone'),
        (fields(a=TEXT), fields([], a=TEXT), 'field "a" may now be left out'),
        (fields(a=TEXT), fields(a=NUMBER), "a may be number; only string was promised"),
        (fields(a={"enum": [1]}), fields(a={"enum": [1, 2]}), "a may be [2], which is new"),
        (fields(a=NUMBER | {"maximum": 9}), fields(a=NUMBER), "a may no longer be at most 9 (maximum)"),
    ],
)
def test_outputs(old, new, message):
    assert of_one_tool({"outputSchema": old}, {"outputSchema": new}) == ([(OUTPUT, message)] if message else [])


@pytest.mark.parametrize(
    ("old", "new", "lost"),
    [
        ({"readOnlyHint": True}, {"readOnlyHint": False}, "readOnlyHint: true"),
        ({"readOnlyHint": True}, None, "readOnlyHint: true"),
        ({"destructiveHint": False}, {"destructiveHint": True}, "destructiveHint: false"),
        ({"destructiveHint": False}, {}, "destructiveHint: false"),
        ({"destructiveHint": False}, {"readOnlyHint": True}, None),
        ({"readOnlyHint": False, "idempotentHint": True}, {"destructiveHint": True}, None),
    ],
)
def test_hints(old, new, lost):
    expected = [("interface.less-safe", f"the tool no longer has {lost}")] if lost else []
    assert of_one_tool({"annotations": old}, {"annotations": new}) == expected


def test_one_page_of_a_list_proves_nothing_gone_and_nothing_added():
    whole, page = tool_list(published_tool("a"), published_tool("b")), tool_list(published_tool("a"), nextCursor="2")
    assert changes(whole, page) == changes(page, whole) == ([], ["a"], [], [])


def over(*pairs):
    return {"supportedInterfaces": [{"protocolBinding": way, "protocolVersion": version} for way, version in pairs]}


def asking(*ways, name="key"):
    schemes = {name: {"type": "apiKey", "in": "header", "name": "X-Key"}, "sso": {"type": "oauth2"}}
    return {"securitySchemes": schemes, "security": list(ways)}


def extended(**more):
    return {"capabilities": {"extensions": [{"uri": "urn:x"} | more]}}


def skill(**more):
    return {"skills": [{"id": "ask"} | more]}


@pytest.mark.parametrize(
    ("old", "new", "contract", "message"),
    [
        ({}, {"defaultOutputModes": ["image/png"]}, None, "output mode text/plain is gone"),
        ({}, {"defaultInputModes": ["Text/*"]}, None, None),
        ({}, skill(inputModes=["image/png"]), "ask", "input mode text/plain is gone"),
        (skill(outputModes=["image/png"]), {}, "ask", "output mode image/png is gone"),
        (skill(inputModes=["text/plain"]), {}, None, None),
        (over(("JSONRPC", "0.3"), ("JSONRPC", "1.0")), {}, None, "protocol version 0.3 is gone"),
        (over(("JSONRPC", "1.0.2")), {}, None, None),
        (over(("GRPC", "1.0")), over(("GRPC", "0.3"), ("JSONRPC", "1.0")), None,
         "protocol version 1.0 over GRPC is gone"),
        ({"supportsAuthenticatedExtendedCard": True}, {"capabilities": {"extendedAgentCard": True}}, None, None),
        (extended(), {}, None, "capability extension urn:x is gone"),
        (extended(), extended(required=True), None, "extension urn:x is now required"),
        ({}, asking({"key": []}), None, "credentials are now required: it asks for apiKey header x-key"),
        ({}, asking({"key": []}, {}), None, None),
        ({}, asking(), None, None),
        (asking({"key": []}), {}, None, None),
        (asking({"key": []}), asking({"renamed": []}, {"sso": []}, name="renamed"), None, None),
        (asking({"key": []}), asking({"sso": []}), None, "apiKey header x-key is no longer enough: it asks for oauth2"),
        (asking({"sso": []}), asking({"sso": ["pay"]}), None,
         "oauth2 is no longer enough: it asks for oauth2 and oauth2 scope pay"),
        ({}, asking() | skill(security=[{"sso": []}]), "ask", "credentials are now required: it asks for oauth2"),
        (asking({"sso": []}), asking({"sso": []}) | skill(security=[{"sso": []}]), None, None),
    ],
)  # fmt: skip
def test_cards(old, new, contract, message):
    found = [(each.code, each.contract, each.message) for each in changes(card() | old, card() | new).problems]
    assert found == ([("interface.narrowed", contract, message)] if message else [])


@needs_shared
def test_two_releases_of_githubs_server():
    old, new = (json.loads((SHARED / "real/mcp" / f"github-{each}.json").read_text()) for each in ("0.20.0", "1.0.0"))
    truth = json.loads((SHARED / "real/mcp.truth.json").read_text())
    said = {each.contract: each.message.replace("field ", "").replace('"', "") for each in changes(old, new).problems}
    assert said.keys() == truth.keys()
    assert [(name, reason) for name in truth for reason in truth[name] if reason not in said[name]] == []
    for before, after in ((old, new), (new, old)):
        schemas = [{each["name"]: each["inputSchema"] for each in side["tools"]} for side in (before, after)]
        assert changes(before, before).problems == []
        for each in changes(before, after).problems:
            assert each.code != UNCHECKED
            if each.example_text:
                assert [validator(side[each.contract]).is_valid(each.example) for side in schemas] == [True, False]
