"""What the gate is told to hold: limits, and problems that are accepted. An application's own limit comes first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import NamedTuple, Self

from meshhub.common.errors import UsageError
from meshhub.common.shared_names import SharedNames, by_full_name
from meshhub.gate.measures import MEASURES

OFF = "off"
Limits = Mapping[str, float | None]  # by name; `None` is off


class Acceptance(NamedTuple):
    code: str
    application: str
    contract: str | None
    message: str | None
    reason: str
    expires: datetime | None
    ceiling: float | None = None


@dataclass(frozen=True)
class Policy:
    file: str | None = None
    limits: Limits = field(default_factory=dict)
    applications: Mapping[str, Limits] = field(default_factory=dict)
    acceptances: Sequence[Acceptance] = ()
    versions: Mapping[str, str] = field(default_factory=dict)  # that are deployed, by application
    shared_names: SharedNames = field(default_factory=dict)

    @property
    def is_empty(self) -> bool:
        return not (self.limits or any(self.applications.values()) or self.acceptances or self.versions)

    def with_flags(self, flags: Mapping[str, str | None]) -> Self:
        """A flag takes the place of the file's limit for all applications."""
        limits = dict(self.limits)
        for name, text in flags.items():
            try:
                limits |= {} if text is None else {name: read_limit(name, text)}
            except ValueError as error:
                raise UsageError("usage.option-value", f"--{name} {error}") from None
        return replace(self, limits=limits)

    def with_full_names(self, shared: SharedNames) -> Self:
        """An application's own limit goes before one under the name that it shares with others."""
        limits = {
            full: {**self.applications.get(name, {}), **self.applications.get(full, {})}
            for name in self.applications.keys() & shared.keys()
            for full in shared[name]
        }
        return replace(self, applications=by_full_name(self.applications, shared) | limits, shared_names=shared)

    def limits_of(self, application: str) -> dict[str, float]:
        own = {**self.limits, **self.applications.get(application, {})}
        return {name: limit for name in MEASURES if (limit := own.get(name)) is not None}


def read_limit(name: str, text: str) -> float | None:
    """A `ValueError` gives the text and what is wrong with it."""
    try:
        return None if text.strip().lower() == OFF else MEASURES[name].read(text)
    except ValueError as error:
        raise ValueError(f"{text[:40]!r} {error}") from None
