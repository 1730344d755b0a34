"""The tree of one request: its executions across applications, the calls between them, and where its time went."""

from typing import Literal

from meshhub.common.value import Value
from meshhub.model.causes import TreeCause

TimeKind = Literal["model", "tool", "paused", "other"]


class Stretch(Value, frozen=True, kw_only=True):
    """The time that one step, tool or pause has on the critical path, without that of anything inside it.

    `name` is `None` for a pause, and for the time between an execution's steps.
    """

    kind: TimeKind
    name: str | None = None
    ms: int


class TimeSplit(Value, frozen=True):
    """Where a request's time went. The four kinds add up to its duration.

    `application` is the one that took the most time, and `application_ms` is how much it took.
    """

    model_ms: int
    tool_ms: int
    paused_ms: int
    other_ms: int
    application: str
    application_ms: int


class Stub(Value, frozen=True, tag="stub", tag_field="kind"):
    """A receiver whose execution is not in the tree.

    `reason` is `not exported`, `refused`, `outside the window` or `cycle`. With traces it may also be `queued`, for a
    consumer that is a request of its own, or `no answer`, in which case the id is empty.
    """

    application: str
    execution_id: str
    reason: str


class Call(Value, frozen=True):
    """A tool call and one of its receivers."""

    tool: str
    key: str
    status: str
    target: "Execution | Stub"
    started_at: str | None = None
    ended_at: str | None = None
    is_cause: bool | None = None
    is_critical: bool | None = None


class Execution(Value, frozen=True, kw_only=True, tag="execution", tag_field="kind"):
    """One execution in a tree. A child's times are taken from its steps.

    `spend_usd` may include the spend of the executions below it, so never add these up. `is_cause` marks where the
    tree's failure began. `critical_steps` is the execution's own part of the critical path, in order.
    """

    application: str
    execution_id: str
    tenant_id: str
    workflow: str
    status: str
    started_at: str | None = None
    ended_at: str | None = None
    spend_usd: float
    error_code: str | None = None
    file: str
    calls: list[Call]
    children: list["Execution"]
    is_cause: bool | None = None
    is_critical: bool | None = None
    critical_steps: list[Stretch] | None = None
    unpriced_calls: int | None = None


class Caller(Value, frozen=True):
    application: str
    execution_id: str


class RequestTotals(Value, frozen=True):
    """What all the executions of a request used, with no dollar counted twice. An unreported count is `None`."""

    spend_usd: float
    unpriced_calls: int
    model_calls: int | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_read_tokens: int | None = None


class Tree(Value, frozen=True):
    """One request. If it is `truncated`, `root` holds only its top, but the counts and `totals` still cover all of it.

    `cause` is why the root failed. `handled` has the first few other causes, which did not fail the root.
    """

    root: Execution
    applications: list[str]
    executions: int
    stubs: int
    called_by: Caller | None = None
    truncated: bool | None = None
    cause: TreeCause | None = None
    handled: list[TreeCause] | None = None
    time: TimeSplit | None = None
    totals: RequestTotals | None = None
    more_handled: int | None = None  # How many more causes there are than `handled` lists.


class TreeSummary(Value, frozen=True):
    root_execution_id: str
    application: str
    applications: list[str]
    executions: int
    stubs: int
