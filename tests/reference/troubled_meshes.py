"""Made-up meshes in which most things fail, bill each other, and overlap in time."""

from tests.reference.meshes import AMOUNTS, Maker
from tests.support.records import at, cost

CODES = ["step.failed", "step.failed", "limit.budget", "model.unavailable", "tool.timed-out"]
NODES = [None, "n1", "n2"]


class TroubledMaker(Maker):
    def error(self):
        return {"code": self.pick(CODES), "cause": self.error()} if self.chance(0.6) else None

    def times(self):
        """Hardly ever equal, since the rule does not say which of two equal pieces is on the path."""
        start = self.random.randrange(60_000)
        return {"startedAt": at(start / 1000), "endedAt": at((start + self.random.randrange(1, 40_000)) / 1000)}

    def record(self):
        made = super().record()
        made |= {
            "startedAt": at(-self.random.randrange(9000) / 1000),
            "endedAt": at(100 + self.random.randrange(9000) / 1000),
        }
        if self.chance(0.1):
            made["endedAt"] = None
        waiting = [made["executionId"], *(each["executionId"] for each in made["children"])]
        made["pauses"] = self.some(lambda: self.pause(self.pick(waiting)), 0, 0, 1, 2)
        made["spend"]["trace"] = self.some(self.cost, 0, 2, 5)
        return made | ({"status": "failed"} if self.chance(0.6) else {})

    def pause(self, execution_id):
        asked, resolved = self.times().values()
        return {"executionId": execution_id, "askedAt": asked, "resolvedAt": resolved, "resolution": "approved"}

    def cost(self):
        bill = cost(f"a2a:{self.pick(self.names)}", self.pick(AMOUNTS), source="tool")
        call = cost(self.pick(["small", "large", "unknown"]), self.pick(AMOUNTS))
        return self.pick(
            [bill, bill, bill, call, call, cost("search", 0.005, source="tool"), cost("new", 0, source="unpriced")]
        )

    def step(self):
        return self.troubled(super().step(), 0.4)

    def call(self):
        return self.troubled(super().call() | ({"status": "failed"} if self.chance(0.4) else {}), 0.8)

    def troubled(self, made, odds):
        made["step"]["nodeId"] = self.pick(NODES)
        return made | {"error": self.error() if self.chance(odds) else None}

    def again(self, first):
        """A later copy, whose times still hold all its steps."""
        return first | {"endedAt": at(110 + self.random.randrange(9000) / 1000), "status": "failed"}
