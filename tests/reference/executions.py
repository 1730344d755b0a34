"""The reference: the hub's rules in plain Python, slow and whole in memory, sharing no code with meshhub.

This file picks the copy of each execution that counts, and lays its children out flat.
"""

from dataclasses import dataclass, field
from datetime import UTC, datetime

NEVER = datetime.min.replace(tzinfo=UTC)


def moment(text):
    return datetime.fromisoformat(text).astimezone(UTC) if text else None


def printed(time):
    return time and time.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def present(**values):
    return {key: value for key, value in values.items() if value is not None}


@dataclass(eq=False)
class Execution:
    """A record, or one of its children. `data` is its JSON."""

    data: dict
    record: dict
    file: str
    children: list = field(init=False)

    def __post_init__(self):
        self.application = self.record["application"]["name"]
        self.id = self.data["executionId"]
        self.workflow = self.data["workflow"]["name"]
        self.origin = self.data.get("origin") if self.data is self.record else None
        self.children = [Execution(each, self.record, self.file) for each in self.data["children"]]
        self.calls = [Call(each, self) for each in self.data["toolCalls"]]

    def with_children(self):
        return [self, *(below for each in self.children for below in each.with_children())]


@dataclass(eq=False)
class Call:
    data: dict
    caller: Execution
    receivers: list = field(default_factory=list)

    def __post_init__(self):
        self.key = self.data["step"]["idempotencyKey"]
        self.tool = self.data["step"]["component"]["name"]
        self.remote = self.data.get("remote")


def age(record):
    return moment(record["startedAt"]), record["executionId"], record["application"]["name"], record["tenantId"]


def kept(lines):
    """One copy of each execution, oldest first, from (file, record) pairs in the order read."""
    copies = {}
    for file, record in lines:
        identity = record["application"]["name"], record["tenantId"], record["executionId"]
        copies.setdefault(identity, []).append(Execution(record, record, file))
    # Of equals, `max` gives the first.
    best = [max(same, key=lambda copy: merit(copy.record)) for same in copies.values()]
    return sorted(best, key=lambda root: age(root.record))


def merit(record):
    return moment(record.get("endedAt")) or NEVER, record["spend"]["totalUsd"]
