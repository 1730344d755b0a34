"""A candidate is judged by what is refused, and never by how a message reads."""

from pathlib import Path

import pytest

from tests.support.contract_meshes import bank, finding, found, shop
from tests.support.declared import TEXT, a2a_export, a2a_import, dto, fields, mcp_export, save, snapshot

BROKEN = ("federation.incompatible-schema", "shop")
NUMBER = {"type": "number"}
MANY = [f"f{number}" for number in range(101)]


def sending(schema):
    return snapshot("shop", imports=[a2a_import("bank", sends=schema)])


def accepting(schema, version="1"):
    return snapshot("bank", version, exports=[a2a_export(accepts=schema, version=version)])


def candidate(document):
    return "--candidate", save(Path("next.json"), document)


def tagged(kind):
    return fields(kind={"const": kind})


def accept(message, code=BROKEN[0]):
    return f"[[accept]]\ncode='{code}'\napplication='shop'\ncontract='client'\nreason='known'\nmessage='{message}'"


@pytest.mark.parametrize(
    ("sent", "before", "after", "status"),
    [
        ({"enum": ["a", "b", "c"]}, {"enum": ["a"]}, {"enum": ["a", "b"]}, "existing"),
        ({"enum": ["a", "b", "c"]}, {"enum": ["a", "b"]}, {"enum": ["a", "c"]}, "failed"),
        (TEXT, dto("Old", NUMBER), dto("Renamed", NUMBER), "existing"),
        (fields(a=TEXT), fields(a={"$ref": "#/gone"}), fields(["a"], a={"$ref": "#/gone"}, b=TEXT), "existing"),
        (NUMBER, {"maximum": 5}, {"maximum": 9}, "existing"),
        (NUMBER, {"maximum": 5}, {"exclusiveMaximum": 5}, "failed"),
        ({"anyOf": [tagged("card"), tagged("bank")]}, {"anyOf": [NUMBER, tagged("bank")]}, NUMBER, "failed"),
        (
            fields(**dict.fromkeys([*MANY, "z"], TEXT)),
            fields(**dict.fromkeys(MANY, NUMBER)),
            fields(**dict.fromkeys([*MANY, "z"], NUMBER)),
            "failed",
        ),
    ],
)
def test_a_break_is_new_if_more_is_refused(write, check, sent, before, after, status):
    write(sending(sent), accepting(before))
    assert finding(check(*candidate(accepting(after, "2"))), *BROKEN)["status"] == status


def test_a_second_break_is_set_apart_with_an_example_that_worked_before(write, check):
    write(sending({"enum": ["a", "b", "c"]}), accepting({"enum": ["b", "c"]}))
    problem = finding(check(*candidate(accepting({"enum": ["b"]}, "2"))), *BROKEN)
    assert problem["example"] == "c"

    write(sending(fields(a=TEXT, z=TEXT)), accepting(fields(a=NUMBER)))
    outcome = check(*candidate(accepting(fields(a=NUMBER, z=NUMBER), "2")))
    assert [each["path"] for each in finding(outcome, *BROKEN)["newReasons"]] == ["z"]
    assert "new: z may be string; only number is accepted" in outcome.err


@pytest.mark.parametrize("form", ["text", "markdown", "github", "junit"])
def test_a_break_shows_its_example_and_lists_its_reasons(write, check, form):
    write(sending({"type": "integer", "minimum": 7041}), accepting(NUMBER | {"exclusiveMinimum": 7041}))
    outcome = check("--format", form)
    problem, text = finding(outcome, *BROKEN), "the value must now be above 7041 (exclusiveMinimum)"
    assert (problem["example"], problem["reasons"]) == (7041, [{"path": "", "rule": "exclusiveMinimum", "text": text}])
    assert ("| 7041 |" if form == "markdown" else "example: 7041") in outcome.err


def test_show_diff_and_sql_give_the_example_too(write, cli):
    write(sending({"const": 7041}), accepting(NUMBER), to="old")
    write(sending({"const": 7041}), accepting(TEXT))
    assert "example: 7041" in cli("show", "hub").out
    assert "example: 7041" in cli("diff", "old", "hub").out
    query = "select example, reasons[1].rule as rule from federation_problems"
    assert cli("sql", "hub", "-c", query, "--format", "csv").out.split() == ["example,rule", "7041,type"]


def test_null_is_an_example_too(write, check):
    write(sending({"type": ["string", "null"]}), accepting(TEXT))
    outcome = check()
    assert (finding(outcome, *BROKEN)["example"], "example: null" in outcome.err) == (None, True)


def test_a_keyword_that_is_not_understood_is_unchecked(write, check, cli):
    write(sending(fields(id=TEXT)), accepting(fields(id=TEXT | {"minWords": True})))
    message = 'input Accepted: id could not be checked against the keyword "minWords"'
    assert finding(check(), "check.unchecked-schema", "shop")["message"] == message
    assert (check().status, check("--strict").status) == (0, 5)
    assert check("--strict", config=accept(message, "check.unchecked-schema")).status == 0
    federation = cli("show", "hub", "--json").result["federation"]
    assert (federation["problems"], federation["unchecked"][0]["message"]) == ([], message)


def test_an_acceptance_knows_the_message_of_the_basic_rules_but_hides_no_further_break(write, check):
    basic, first = fields(a=NUMBER), "input Accepted: a may be string; only number is accepted"
    further = fields(a=NUMBER, b={"format": "uri"})
    write(sending(fields(a=TEXT, b=TEXT)), accepting(further))
    assert finding(check(config=accept(first)), *BROKEN)["status"] == "accepted"
    write(sending(fields(a=TEXT, b=TEXT)), accepting(basic))
    assert finding(check(*candidate(accepting(further, "2")), config=accept(first)), *BROKEN)["status"] == "failed"
    assert check(*candidate(accepting(dto("Renamed", basic), "2")), "--strict", config=accept(first)).status == 0


@pytest.mark.parametrize(
    ("changed", "is_listed"),
    [
        (a2a_export(accepts={}), True),
        (a2a_export(outputs={"done": TEXT | {"maxLength": 5}}), True),
        (a2a_export(accepts={}, version="1.1.0"), False),
        (a2a_export(accepts=dto("Renamed", TEXT)), False),
    ],
)
def test_a_skill_whose_schemas_change_needs_a_new_version(write, check, changed, is_listed):
    write(sending(TEXT), snapshot("bank", exports=[a2a_export(), mcp_export()]))
    options = candidate(snapshot("bank", "2.0.0", exports=[changed, mcp_export(accepts={})]))
    outcome = check(*options)
    assert (outcome.status, found(outcome, "unchecked")) == (0, [("federation.version-not-bumped", "bank")] * is_listed)
    assert check(*options, "--strict").status == 5 * is_listed


def test_narrowing_leaves_others_out_but_not_what_a_candidate_breaks(write, check):
    till = snapshot("till", imports=[a2a_import("vault")]), snapshot("vault", exports=[a2a_export()])
    write(shop(), bank("region"), *till)
    assert check("--application", "till", "--strict", config=accept("of another team")).status == 0
    assert check("--application", "shop").status == 5
    assert check("--application", "till", *candidate(bank("region", "zone"))).status == 5
