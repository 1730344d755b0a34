"""What the gate found: one list, from which every format and the exit status follow."""

from typing import Any, Literal, get_args

import msgspec

from meshhub.common.value import Value
from meshhub.contracts import interface_changes
from meshhub.model.explanations import Explanation
from meshhub.model.federation import Affected, Reason
from meshhub.model.inputs import Described, Inputs
from meshhub.model.interfaces import Caller
from meshhub.model.observed import Usage

# `existing` and `fixed` are problems that a candidate leaves as they were, or ends.
Status = Literal["failed", "unchecked", "existing", "accepted", "fixed", "passed"]
STATUSES: tuple[Status, ...] = get_args(Status)

CONTRACT = "check.contract"
DANGLING_CONTRACT = "check.dangling-contract"
UNCHECKED_CONTRACT = "check.unchecked-contract"
UNCHECKED_SCHEMA = interface_changes.UNCHECKED_SCHEMA
VERSION_NOT_BUMPED = "federation.version-not-bumped"
UNDECLARED_SNAPSHOT = "check.undeclared-snapshot"
UNDESCRIBED_CALLER = "check.undescribed-caller"
UNDESCRIBED_VERSION = "check.undescribed-version"
INPUT_WARNING = "check.input-warning"
FUTURE_RECORDS = "check.future-records"
CANARY = "check.canary"
CANDIDATE = "check.candidate"
UNKNOWN_APPLICATION = "check.unknown-application"
STALE_ACCEPTANCE = "check.stale-acceptance"


class Finding(Value, frozen=True):
    """Of a declared contract, `application` is the consumer. Of an interface, it is the one that publishes it.

    `value` and `limit` are a share, milliseconds, dollars or a count.
    """

    status: Status
    code: str
    message: str
    application: str | None = None
    contract: str | None = None
    consumer: str | None = None
    producer: str | None = None
    file: str | None = None
    blast_radius: list[Affected] | None = None
    usage: Usage | None = None
    value: float | None = None
    limit: float | None = None
    reason: str | None = None  # why it is accepted
    expires_at: str | None = None  # when that ends, or ended
    ceiling: float | None = None  # the highest value that is accepted
    is_lower_bound: bool | None = None  # the true value may be higher
    reasons: list[Reason] | None = None
    new_reasons: list[Reason] | None = None  # what a candidate adds to a problem that was there before
    example: Any = msgspec.UNSET  # a value that is sent and refused, which may be null
    versions: list[Described] | None = None  # of an application that was rolled back, those that it is about
    callers: list[Caller] | None = None  # this and the next three are the `InterfaceUsage` of a tool or an agent
    untraced_calls: int | None = None
    possible_callers: list[Caller] | None = None
    unused_for_ms: int | None = None
    explanation: Explanation | None = None  # of one figure of a canary

    @property
    def subject(self) -> str:
        if self.consumer:
            return f"{self.consumer} → {self.producer}"
        return self.producer or self.application or self.file or "the inputs"


class Gate(Value, frozen=True, kw_only=True):
    """`checked` counts the contracts, limits and figures that were tested. `now` is there if the clock was used."""

    passed: bool
    outcome: Literal["passed", "failed", "nothing-to-check"]
    is_strict: bool
    checked: int
    counts: dict[Status, int]
    candidates: list[Described] | None = None
    deployed: list[Described] | None = None  # the candidates' interfaces, and snapshots after a rollback
    now: str | None = None
    findings: list[Finding]
    inputs: Inputs

    def is_failure(self, finding: Finding) -> bool:
        return finding.status == "failed" or (self.is_strict and finding.status == "unchecked")
