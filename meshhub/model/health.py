"""One application's health."""

from meshhub.model.declared import Suite
from meshhub.model.observed import RecordHealth
from meshhub.model.value import Value


class Health(Value, frozen=True, kw_only=True):
    """`records` is `None` for an application that exported none."""

    application: str
    records: RecordHealth | None = None
    suites: list[Suite]
