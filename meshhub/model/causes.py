"""Why executions failed: the root causes, found by going down from each failure."""

from typing import Literal, NamedTuple

from meshhub.common.value import Value
from meshhub.model.explanations import Slice

# `own`: the execution's own error. `tool`: a local tool's. `refused`: the receiver ran nothing.
# `call`: the receiver was too slow, or its failure is not among the inputs.
CauseKind = Literal["own", "tool", "refused", "call"]


class CauseCount(Value, frozen=True):
    """How many of one application's failed executions have their root cause in `application`, with this code."""

    application: str
    code: str
    executions: int


class Hit(Value, frozen=True):
    """How many tenants, and how many known users, had a request fail."""

    tenants: int
    users: int


class Cause(Value, frozen=True, kw_only=True):
    """A root cause. `requests` is 0 for one that callers always handled. `examples` are execution ids.

    `dependency` is the database, queue or outside service whose call failed, if it began with one.
    `who` are the slices of requests that it failed while it spared the others.
    """

    application: str
    code: str
    workflow: str | None = None
    component: str | None = None
    dependency: str | None = None
    requests: int
    executions: int
    first_at: str
    last_at: str
    entry_applications: list[str]
    examples: list[str]
    who: list[Slice] | None = None
    hit: Hit | None = None

    @property
    def key(self) -> tuple[str | None, ...]:
        """What tells it from other causes."""
        return self.application, self.code, self.workflow, self.component, self.dependency


class Example(NamedTuple):
    """An execution to look at. `request_id` is the node id that `Forest.with_roots` takes."""

    execution_id: str
    application: str
    tenant_id: str
    request_id: int
    message: str | None = None  # may hold personal data


class CauseEvidence(NamedTuple):
    """A cause, with what reports say of it beyond its JSON."""

    cause: Cause
    victims: dict[str, int]  # the failed executions of each application, most first
    days: dict[str, int]  # the failed executions of each UTC day that has any, oldest first
    callers: list[str]  # whose calls were refused or not answered, if the cause is that
    is_refusal: bool
    examples: list[Example]


class TreeCause(Value, frozen=True, kw_only=True):
    """The root cause of a failure in a tree. The record `execution_id` of `seen_by` shows it.

    `component` is the failing step or local tool, and `tool` the call to blame. `message` may hold personal data.
    """

    application: str
    code: str
    kind: CauseKind
    workflow: str | None = None
    component: str | None = None
    tool: str | None = None
    dependency: str | None = None
    seen_by: str
    execution_id: str
    message: str | None = None


class Refusals(Value, frozen=True, kw_only=True):
    """The refused calls of one broken contract: `refused` of the `calls_since` they began, with these `codes`.

    The versions are those that ran then. `requests` failed for a refusal. `other_failures` are the contract's other
    failed calls. `examples` are ids of the consumer's executions.
    """

    consumer: str
    producer: str
    contract: str
    since: str
    producer_version: str
    consumer_version: str | None = None
    calls: int
    calls_since: int
    refused: int
    other_failures: int
    codes: list[str]
    requests: int
    examples: list[str]


class ContractEvidence(NamedTuple):
    """`Refusals`, with the examples that reports link to."""

    refusals: Refusals
    examples: list[Example]
