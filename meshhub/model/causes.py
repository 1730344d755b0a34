"""The root causes of failures. A cause is found by following a failure down through the calls that led to it."""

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
    """A root cause, with the number of requests and executions that it failed. `examples` are execution ids.

    `requests` is 0 if callers always handled the failure. `dependency` is set if the failure began with a call to a
    database, a queue or an outside service. `who` lists the slices of requests that it failed far more than others.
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
        """The fields that tell this cause from the others."""
        return self.application, self.code, self.workflow, self.component, self.dependency


class Example(NamedTuple):
    """An execution to look at. `request_id` is the node id that `Forest.with_roots` takes."""

    execution_id: str
    application: str
    tenant_id: str
    request_id: int
    message: str | None = None  # It may hold personal data.


class CauseEvidence(NamedTuple):
    """A cause, with the details that reports show and that its JSON does not have."""

    cause: Cause
    victims: dict[str, int]  # The number of failed executions in each application, most first.
    days: dict[str, int]  # The number of failed executions on each UTC day that has any, oldest first.
    callers: list[str]  # If the cause is a refused or unanswered call, the applications that made it.
    is_refusal: bool
    examples: list[Example]


class TreeCause(Value, frozen=True, kw_only=True):
    """The root cause of one failure in a tree. The execution `execution_id`, of the application `seen_by`, shows it.

    `component` is the step or local tool that failed, and `tool` is the call to blame. `message` may hold personal
    data.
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
    """The calls that were refused under one broken contract.

    The first was at `since`, when the given versions ran. Of the `calls_since` then, `refused` were refused, with these
    `codes`, and that failed `requests` requests. `other_failures` counts the contract's other failed calls. `examples`
    are ids of the consumer's executions.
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
