"""However a snapshot or an eval run is damaged, the outcome is a result that can be written, or a coded error."""

import copy
import json
import random
from collections import Counter

import msgspec
import pytest

from meshhub.analysis.suites import latest_suites
from meshhub.common.errors import InputError
from meshhub.contracts.federation import check_contracts
from meshhub.contracts.versions import newest_snapshots
from meshhub.formats.agboss.eval_runs import read_eval_run
from meshhub.formats.agboss.snapshots import read_snapshot
from tests.support.declared import TEXT, a2a_export, a2a_import, eval_run, fields, mcp_export, mcp_import, snapshot

ODD = [
    *(None, True, False, 0, -1, 2.5, 10**400, float("inf"), float("nan"), "", "\ud83d", "mcp", "a2a", "object"),
    *("#", "#/$defs", "#/required/0", "#/required/²", "0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-14:00"),
    *([], [[]], [None], [{}], ["object", 1], {}, {"$ref": "#"}, {"anyOf": [{"$ref": "#"}]}),
]
KEYS = [
    "$ref",
    "anyOf",
    "type",
    "enum",
    "const",
    "items",
    "required",
    "minimum",
    "start",
    "endpoint",
    "foreign",
    "\ud83d",
]


def slots(value):
    keys = list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    return [slot for key in keys for slot in [(value, key), *slots(value[key])]]


def mutated(chance, document):
    document = json.loads(json.dumps(document))
    for _ in range(chance.randint(1, 3)):
        holder, key = chance.choice(slots(document))
        action = chance.random()
        if action < 0.2:
            del holder[key]
        else:
            holder[chance.choice(KEYS) if action < 0.5 and isinstance(holder, dict) else key] = copy.deepcopy(
                chance.choice(ODD)
            )
    return document


def outcomes(document, analyse, rounds):
    chance, seen = random.Random(1), Counter()
    for _ in range(rounds):
        try:
            msgspec.json.encode(analyse(mutated(chance, document)))
            seen["result"] += 1
        except InputError as error:
            assert error.message.encode().startswith(b"f.json: ")
            seen[error.code] += 1
    return seen


@pytest.mark.long
def test_a_damaged_snapshot():
    def schema(bound):
        line = fields(kind={"enum": ["a", bound]}, size={"anyOf": [TEXT | {"maxLength": bound}, {"$ref": "#"}]})
        return fields(lines={"type": "array", "items": {"$ref": "#/$defs/Line"}}) | {"$defs": {"Line": line}}

    def analyse(document):
        read, warnings = read_snapshot(document, "f.json")
        return read, warnings, check_contracts(newest_snapshots([read]))

    exports = [a2a_export(accepts=schema(1)), mcp_export(accepts=schema(1))]
    imports = [a2a_import("a", sends=schema(2), finishes=["done"]), mcp_import("a", sends=None), a2a_import(None)]
    seen = outcomes(snapshot("a", exports=exports, imports=imports, roles=["leads"]), analyse, 600)
    assert {"result", "hub.input-schema"} <= set(seen) <= {"result", "hub.input-schema", "hub.input-limit"}


def test_a_damaged_eval_run():
    seen = outcomes(eval_run("a", passed=[3, 1]), lambda run: latest_suites([read_eval_run(run, "f.json")]), 1500)
    assert set(seen) == {"result", "hub.input-schema", "hub.input-limit"}
