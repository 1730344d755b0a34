"""A request's critical path: the steps and calls without which it would have ended sooner."""

from typing import Literal

from meshhub.common.value import Value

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
