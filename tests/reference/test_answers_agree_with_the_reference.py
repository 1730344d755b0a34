"""Root causes, own spend and the critical path are those that the plain reference works out."""

import random
from collections import Counter
from pathlib import Path

import msgspec
import pytest

import meshhub
from meshhub.model.spend import SPEND_KEYS
from tests.reference import answers, causes, critical_path, spend, trees
from tests.reference.executions import kept, moment
from tests.reference.meshes import ODD_NAMES
from tests.reference.troubled_meshes import TroubledMaker
from tests.support.records import at

KEY = "application, tenant_id, execution_id"
CAUSE = "cause_application, cause_code, cause_workflow, cause_component, cause_execution_id"
TIMES = "model_ms, tool_ms, paused_ms, other_ms, slowest_application, slowest_application_ms"
CASES = [(1, 1, None), (2, 3, None), (3, 50, None), (4, 50, at(-6))]  # a seed, the ids for each record, and --since


class Reference:
    def __init__(self, lines, since=None):
        self.roots = [each for each in kept(lines) if not since or moment(each.data["startedAt"]) >= moment(since)]
        above = trees.hang(self.roots)
        self.starts = trees.cycle_starts(self.roots, above)
        self.requests = [each for each in self.roots if each not in above or each in self.starts]
        self.causes = {
            each: causes.root_cause(each, self.starts) for each in self.roots if each.data["status"] == "failed"
        }

    def request(self, root):
        members = spend.members(root, self.starts)
        cost = sum(spend.own_spend(each, self.starts) for each in members), sum(map(spend.unpriced_calls, members))
        return len(members), *cost, *self.causes.get(root, [None] * 5), *critical_path.time_split(root, self.starts)


def made(seed, spread):
    return TroubledMaker(random.Random(seed), random.Random(seed).sample(ODD_NAMES, 4), 200, spread).mesh()


def by_key(hub, columns, view):
    return {row[:3]: row[3:] for row in hub.sql(f"select {KEY}, {columns} from {view}").fetchall()}


def expected(roots, figures):
    return {answers.identity(root.record): tuple(figures(root)) for root in roots}


@pytest.mark.parametrize(("seed", "spread", "since"), CASES)
def test_causes_spend_and_time(seed, spread, since):
    mesh = made(seed, spread)
    lines = answers.write(Path(), mesh, 2)
    plain = Reference(lines, since)
    with meshhub.load(".", since=since, cache=False) as hub:
        assert by_key(hub, CAUSE, "failures") == expected(plain.causes, plain.causes.get)
        own = expected(plain.roots, lambda root: [spend.own_spend(root, plain.starts)])
        assert by_key(hub, "own_spend_usd", "own_spend") == own
        columns = f"executions, spend_usd, unpriced_calls, {CAUSE}, {TIMES}"
        assert by_key(hub, columns, "requests") == expected(plain.requests, plain.request)

        listed = {
            (it.application, it.code, it.workflow, it.component): (it.requests, it.executions) for it in hub.causes
        }
        failed = Counter(found[:4] for found in plain.causes.values())
        requests = Counter(plain.causes[each][:4] for each in plain.requests if each in plain.causes)
        assert listed == {key: (requests[key], executions) for key, executions in failed.items()}

        totals = spend.totals(plain.roots, plain.requests, plain.starts)
        assert msgspec.to_builtins(hub.spend) == totals
        for keys in (*([key] for key in SPEND_KEYS), SPEND_KEYS):
            grouped = hub.spend_by(*keys)
            assert grouped.total_usd == totals["totalUsd"]
            assert sum(spend.usd(row.usd) for row in grouped.rows) == spend.usd(totals["totalUsd"])

        health = {each.application: msgspec.to_builtins(each.records) for each in hub.health if each.records}
        assert health == answers.of_reference(lines, mesh.runs, since)["health"]
        for tree in hub._dataset.forest.preferred(20).values():
            (root,) = (each for each in plain.requests if answers.identity(each.record) == key_of(tree.root))
            assert (tree.cause and tree.cause.code) == (plain.causes[root].code if root in plain.causes else None)
            split = msgspec.structs.astuple(tree.time) if tree.time else (None,) * 6
            assert tree.totals.spend_usd == float(plain.request(root)[1])
            assert split == critical_path.time_split(root, plain.starts)


def key_of(node):
    return node.application, node.tenant_id, node.execution_id


def test_the_meshes_hold_the_hard_cases():
    plains = [Reference([("f", each) for each in made(seed, spread).records], since) for seed, spread, since in CASES]
    blamed = [(plain, root, causes.blamed_call(root)) for plain in plains for root in plain.causes]
    calls = [call for _, _, call in blamed if call]
    assert any(plain.starts for plain in plains)
    assert any(plain.causes[root].execution_id != root.id for plain, root, _ in blamed)
    assert any(call.remote and not call.receivers for call in calls)
    assert any(sum(each.key == call.key for each in call.caller.calls) > 1 for call in calls)
    assert any(spend.passed_on(root, plain.starts) for plain in plains for root in plain.roots)
    splits = [critical_path.time_split(root, plain.starts) for plain in plains for root in plain.requests]
    assert all(any(split[kind] for split in splits) for kind in range(4))
