"""What both sides say alike costs next to nothing, and any other pair ends within its steps, always the same way."""

import os
import random
import subprocess
import sys
from itertools import pairwise, product

import pytest

from meshhub.common import limits
from meshhub.schemas import compare
from tests.schemas.asking import answer_of, as_sent, has_example, validator
from tests.schemas.hard_pairs import HARD, RULES, TEXT, changes_beside_rules, pigeonholes
from tests.support.declared import fields
from tests.support.places import ROOT


@pytest.mark.parametrize("form", RULES)
def test_fifty_shared_rules_need_a_fraction_of_the_steps(form, monkeypatch):
    monkeypatch.setattr(limits, "SCHEMA_COMPARISONS", limits.SCHEMA_COMPARISONS // 5)
    for change, (sender, receiver, answer) in changes_beside_rules(form, 50).items():
        found = compare(sender, receiver)
        assert (change, answer_of(found), list(found.doubts)) == (change, answer, [])
        if answer == "broken":
            assert validator(sender).is_valid(found.example) and not validator(receiver).is_valid(found.example)


@pytest.mark.parametrize("order", [list, reversed, lambda links: random.Random(1).sample(links, len(links))])
def test_a_rule_that_follows_from_a_chain_of_others_is_proved(order):
    names = [f"f{number}" for number in range(20)]
    chain = {name: [after] for name, after in order(list(pairwise(names)))}
    sender = fields([], **dict.fromkeys(names, TEXT)) | {"dependentRequired": chain}
    assert answer_of(compare(sender, {"dependentRequired": {"f0": ["f19"]}})) == "compatible"
    assert compare(sender, {"dependentRequired": {"f19": ["f0"]}}).example == {"f19": ""}


def test_a_field_that_only_a_condition_names_may_be_sent():
    sender = fields([], a=TEXT) | {"dependentSchemas": {"a": fields([], b=TEXT)}}
    assert compare(sender, fields([], b={"type": "null"})).example == {"a": "", "b": ""}
    assert answer_of(compare(sender, fields([], c={"type": "null"}))) == "compatible"


def _some_rule(chance, names):
    def has():
        name = chance.choice(names)
        value = {"properties": {name: {"const": chance.random() < 0.5}}}
        return chance.choice([{"required": [name]}, value, value | {"required": [name]}])

    return chance.choice(
        [
            {"if": has(), "then": has()},
            {"if": has(), "then": has(), "else": has()},
            {"dependentRequired": {chance.choice(names): chance.sample(names, 2)}},
            {"dependentSchemas": {chance.choice(names): has()}},
            {"anyOf": [has(), has(), has()]},
            {"oneOf": [has(), has(), has()]},
            {"not": {"allOf": [has(), has()]}},
        ]
    )


@pytest.mark.parametrize("seeds", [range(30), pytest.param(range(30, 1500), marks=pytest.mark.long)])
def test_rules_on_a_few_flags_are_decided_as_by_trying_every_object(seeds):
    names, answers = list("abcd"), set()
    objects = [
        {name: flag for name, flag in zip(names, flags, strict=True) if flag is not None}
        for flags in product((None, False, True), repeat=len(names))
    ]
    for seed in seeds:
        chance = random.Random(seed)
        shared = [_some_rule(chance, names) for _ in range(chance.randint(1, 4))]
        sender, receiver = (
            fields([], **{name: {"type": "boolean"} for name in names})
            | {"allOf": [*chance.sample(shared, len(shared)), *(_some_rule(chance, names) for _ in range(own))]}
            for own in (chance.randint(0, 3), 1)
        )
        sends, accepts = validator(sender).is_valid, validator(receiver).is_valid
        expected = "compatible" if all(map(accepts, filter(sends, objects))) else "broken"
        assert answer_of(compare(sender, receiver)) == expected, seed
        answers.add(expected)
    assert len(answers) == 2


def _wide(size, make_field):
    return fields(**{f"f{number}": make_field(number) for number in range(size)})


_LARGE = {
    "2,000 required fields": lambda name: _wide(2000, lambda _: {"type": name}),
    "20,000 required fields": lambda name: _wide(20_000, lambda number: {"type": name, "minimum": number}),
    "5,000 fields that may be null": lambda name: _wide(5000, lambda _: {"anyOf": [{"type": name}, {"type": "null"}]}),
    "100 lists of 100 fields": lambda name: _wide(100, lambda _: {"items": _wide(100, lambda _: {"type": name})}),
    "a union of 500 objects": lambda name: {"anyOf": [fields(**{f"f{n}": {"type": name}}) for n in range(500)]},
    "2,000 fields beside a rule": lambda name: _wide(2000, lambda _: {"type": name}) | {"not": {"required": ["x"]}},
}


@pytest.mark.parametrize("shape", _LARGE)
def test_a_large_schema_whose_fields_all_widen_is_proved(shape):
    assert answer_of(compare(_LARGE[shape]("integer"), _LARGE[shape]("number"))) == "compatible"


def test_one_field_that_narrows_among_2000_that_widen_is_found():
    sender, receiver = (_wide(2000, lambda _, name=name: {"type": name}) for name in ("integer", "number"))
    receiver["properties"]["f1999"]["minimum"] = 1
    assert [each.text for each in compare(sender, receiver).reasons] == ["f1999 must now be at least 1 (minimum)"]


def test_a_pair_past_the_limit_is_unchecked_and_a_small_one_of_its_kind_is_proved(monkeypatch):
    monkeypatch.setattr(limits, "SCHEMA_COMPARISONS", 50_000)
    assert answer_of(compare(*pigeonholes(2))) == "compatible"
    found = compare(*pigeonholes(9))
    assert (answer_of(found), found.doubts[0].text) == (
        "unchecked",
        "the value could not be compared within the limit of 50,000 steps",
    )


def test_the_steps_do_not_depend_on_earlier_pairs_or_on_the_process():
    program = """if True:
        from meshhub.common import limits
        from meshhub.schemas import allowance, compare
        from tests.schemas.hard_pairs import HARD, changes_beside_rules
        limits.SCHEMA_COMPARISONS, limits.PATTERN_STATES = 30_000, 200
        spend, steps = allowance.Allowance.spend, []
        allowance.Allowance.spend = lambda self, more: (steps.append(more), spend(self, more))
        for _ in range(2):
            steps.clear()
            pairs = HARD["patterns"](), HARD["pigeonholes"](), changes_beside_rules("oneOf", 9)["a rule is added"][:2]
            print([compare(*each) for each in pairs], round(sum(steps)))
    """
    runs = (
        subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    )
    lines = [line for run in runs for line in run.splitlines()]
    assert len(lines) == 4 and len(set(lines)) == 1


@pytest.mark.long
@pytest.mark.parametrize("name", HARD)
def test_a_hard_pair_ends_and_its_example_is_real(name):
    sender, receiver = HARD[name]()
    found = compare(sender, receiver)
    if has_example(found):
        assert validator(as_sent(sender)).is_valid(found.example) and not validator(receiver).is_valid(found.example)


@pytest.mark.parametrize("key", ["x-luhn", "x-fastmcp-wrap-result", "unit", "label", "errorMessage", "enumNames"])
def test_a_key_of_the_writers_own_asserts_nothing(key):
    sender, receiver = (fields(id={"type": name, key: name}) | {key: name} for name in ("integer", "number"))
    assert answer_of(compare(sender, receiver)) == "compatible"
    assert [each.text for each in compare(receiver, sender).reasons] == ["id may be number; only integer is accepted"]
    assert not compare(receiver, sender).doubts


@pytest.mark.parametrize(
    "key", ["$dynamicRef", "formatMinimum", "divisibleBy", "minWords", "unique_items", "maxLength"]
)
def test_a_key_that_a_validator_may_enforce_is_unchecked(key):
    found = compare(fields(id=TEXT), fields(id=TEXT | {key: "a"}))
    assert (answer_of(found), [(each.path, each.rule) for each in found.doubts]) == ("unchecked", [("id", key)])
