"""The gate's result. Every output format and the exit status are derived from its one list of findings."""

from typing import Any, Literal, get_args

import msgspec

from meshhub.common.value import Value
from meshhub.contracts import interface_changes
from meshhub.model.explanations import Explanation
from meshhub.model.federation import Affected, Reason
from meshhub.model.inputs import Described, Inputs
from meshhub.model.interfaces import Caller
from meshhub.model.observed import Usage

# An `existing` problem was there before the candidate and remains. A `fixed` one is ended by the candidate.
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
    """The outcome of one check.

    `application` is the consumer of a declared contract, or the publisher of an interface. The unit of `value` and
    `limit` depends on the limit: a share, milliseconds, dollars or a count.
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
    reason: str | None = None  # The reason that its acceptance gives.
    expires_at: str | None = None  # When the acceptance ends, or ended.
    ceiling: float | None = None  # The highest value that is accepted.
    is_lower_bound: bool | None = None  # The true value may be higher than `value`.
    reasons: list[Reason] | None = None
    new_reasons: list[Reason] | None = None  # The reasons that a candidate adds to an existing problem.
    example: Any = msgspec.UNSET  # A value that is sent and rejected. It may be JSON's null.
    versions: list[Described] | None = None  # After a rollback, the running versions that the finding is about.
    callers: list[Caller] | None = None  # This field and the next three are those of `InterfaceUsage`.
    untraced_calls: int | None = None
    possible_callers: list[Caller] | None = None
    unused_for_ms: int | None = None
    explanation: Explanation | None = None  # For a canary, how one of its figures compares.

    @property
    def subject(self) -> str:
        if self.consumer:
            return f"{self.consumer} → {self.producer}"
        return self.producer or self.application or self.file or "the inputs"


class Gate(Value, frozen=True, kw_only=True):
    """`checked` counts the contracts, limits and figures that were tested. `now` is set only if a check used it."""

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
