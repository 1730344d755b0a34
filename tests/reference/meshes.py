"""Made-up meshes in which everything that can coincide does: ids, keys, times and amounts come from small pools."""

import copy
from dataclasses import dataclass
from datetime import timedelta, timezone

from hypothesis import strategies as st

from tests.reference.executions import moment
from tests.support.declared import eval_run
from tests.support.records import at, call, child, origin, record, step

ODD_NAMES = [
    "",
    " ",
    "a",
    "A",
    "B",
    "é",
    "e\u0301",
    "\uffff",
    "😀",
    "a'b",
    'a"b',
    "a\\",
    "a\0b",
    "\n",
    "null",
    "10",
    "9",
]
AMOUNTS = [0, 0.1, 0.2, 0.3, 1, 0.000123, 2.5, 1234.567891]
MIDNIGHT = 15 * 3600
STARTS = [0, 0, 0.001, 1, 2, 60, MIDNIGHT - 0.001, MIDNIGHT, MIDNIGHT + 3600, 3 * 86400]
DURATIONS = [None, -5, 0, 0.001, 1, 1, 2, 7.5, 90]
STATUSES = ["finished", "finished", "failed", "cancelled", "stopped", "paused", "archived"]
CALL_STATUSES = ["succeeded", "succeeded", "failed", "timed-out", "declined", "refused"]
CODES = ["limit.budget", "limit.hops", "mesh.refused", "tool.failed", "limit", "meshy.other"]


@dataclass(repr=False)
class Mesh:
    records: list
    runs: list


@st.composite
def meshes(draw):
    names = draw(st.lists(st.sampled_from(ODD_NAMES) | st.text(max_size=4), min_size=4, max_size=4, unique=True))
    size = draw(st.sampled_from([3, 8, 20, 40, 60]))
    return Maker(draw(st.randoms(use_true_random=True)), names, size, draw(st.sampled_from([1, 3, 50]))).mesh()


class Maker:
    """`spread` is how many ids there are for each record: the fewer, the more often they repeat."""

    def __init__(self, random, names, size, spread):
        self.random, self.pick, self.names, self.size = random, random.choice, names, size
        self.ids = names + [f"x{number}" for number in range(size * spread)]
        self.calls = []

    def chance(self, odds):
        return self.random.random() < odds

    def some(self, make, *counts):
        return [make() for _ in range(self.pick(counts))]

    def mesh(self):
        records = self.some(self.record, self.size)
        for each in records:
            self.link(each)
        records += [self.again(each) for each in records for _ in range(2) if self.chance(0.15)]
        self.random.shuffle(records)
        return Mesh(records, self.some(self.run, 0, 1, 4))

    def time(self, seconds):
        zone = timezone(timedelta(minutes=self.pick([120, -570])))
        return moment(at(seconds)).astimezone(zone).isoformat() if self.chance(0.1) else at(seconds)

    def times(self):
        start, took = self.pick(STARTS), self.pick(DURATIONS)
        return {"startedAt": self.time(start), "endedAt": None if took is None else self.time(start + took)}

    def error(self):
        return {"code": self.pick(CODES), "cause": self.error()} if self.chance(0.4) else None

    def record(self):
        application, execution_id = self.pick(self.names), self.pick(self.ids)
        own = self.execution(application, execution_id, depth=self.pick([0, 0, 1, 2, 6]))
        return record(application, execution_id, tenantId=self.pick(["t1", "t1", "t2"])) | own | self.times()

    def execution(self, application, execution_id, depth):
        made = child(execution_id, self.pick(self.names[:2]), usd=self.pick(AMOUNTS), status=self.pick(STATUSES))
        made |= {"error": self.error(), "steps": self.some(self.step, 0, 1, 3) + self.some(self.habit, 0, 0, 0, 15)}
        made["toolCalls"] = self.some(self.call, 0, 0, 0, 1, 2, 4)
        self.calls += [(application, execution_id, each) for each in made["toolCalls"]]
        if depth:
            below = [depth - 1, *self.some(int, 0, 0, 1)]
            self.random.shuffle(below)
            made["children"] = [self.execution(application, self.pick(self.ids), each) for each in below]
        return made

    def step(self):
        name, input_hash, decision = self.pick(self.names), self.pick(self.names), self.pick([None, "", "route:a"])
        kind, calls = self.pick(["agent", "agent", "router", "action"]), self.pick([0, 1, 1, 3])
        times = self.times() if self.chance(0.7) else {}
        return step(name, input_hash, decision, kind=kind, calls=calls, usd=self.pick(AMOUNTS), **times)

    def habit(self):
        """A visit of a step that is about as stable as a candidate has to be."""
        return step("habit", self.pick("hi"), "route:a" if self.chance(0.96) else None, usd=0.01)

    def call(self):
        to = (self.pick(self.names), self.pick(self.ids)) if self.chance(0.5) else None
        key = self.pick(self.names if self.chance(0.4) else self.ids)
        said = {"status": self.pick(CALL_STATUSES), "refused": self.pick([None, None, False, True])}
        return call(key, to, tool=self.pick(self.names), **said, **(self.times() if self.chance(0.6) else {}))

    def link(self, receiver):
        """Any call may be the one, so there are cycles, and calls with several receivers."""
        said = {"workflow": self.pick(self.names), "tool": self.pick([None, *self.names])}
        if self.calls and self.chance(0.65):
            application, execution_id, made = self.pick(self.calls)
            receiver["origin"] = origin(application, execution_id, made["step"]["idempotencyKey"], **said)
            if self.chance(0.6):
                made["remote"] = {
                    "application": receiver["application"]["name"],
                    "executionId": receiver["executionId"],
                }
        elif self.chance(0.3):
            receiver["origin"] = origin(self.pick(self.names), self.pick(self.ids), self.pick(self.names), **said)

    def again(self, first):
        changes = [self.times(), {"spend": {"totalUsd": self.pick(AMOUNTS)}}, {"toolCalls": []}, {"status": "failed"}]
        return copy.deepcopy(first) | {
            key: value for each in changes if self.chance(0.5) for key, value in each.items()
        }

    def run(self):
        suite = self.pick(self.names[:3])
        workflow = self.names[self.names.index(suite) % 2]
        return eval_run(
            self.pick(self.names), suite, workflow, passed=(3, self.pick([3, 3, 1])), ended=self.pick([1, 2])
        )
