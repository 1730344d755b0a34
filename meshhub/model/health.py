"""One application's health."""

from meshhub.common.value import Value
from meshhub.model.declared import Suite
from meshhub.model.observed import RecordHealth


class Health(Value, frozen=True, kw_only=True):
    """`records` is `None` for an application that exported none."""

    application: str
    records: RecordHealth | None = None
    suites: list[Suite]
