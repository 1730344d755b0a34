"""Anchors and addresses within the page and the server.

An anchor depends only on names, so a shared link stays valid.
"""

import functools
import re
from urllib.parse import urlencode

from meshhub.model.causes import Cause, TreeCause
from meshhub.model.waterfall import ExecutionKey

_NOT_IN_AN_ID = re.compile(r"[^A-Za-z0-9-]")


def anchor(kind: str, *names: str) -> str:
    """Builds an element's id. Different names never give the same id."""
    return ".".join([kind, *(_NOT_IN_AN_ID.sub(lambda found: f"_{ord(found[0]):x}_", name) for name in names)])


def cause_anchor(cause: Cause | TreeCause) -> str:
    place = [cause.workflow or "", cause.component or "", *filter(None, [cause.dependency])]
    return anchor("cause", cause.application, cause.code, *place)


class Links:
    """Builds links. With a token they lead to the server's routes, and without one only within the static page."""

    def __init__(self, token: str | None = None, *, is_home: bool = True) -> None:
        self.token = token
        self.home = "" if is_home else self.route("/")
        self._rows_of = functools.lru_cache(1000)(self._address_of_rows)  # a waterfall has thousands of rows

    def route(self, path: str, **parameters: str | int | None) -> str:
        if self.token is None:
            return ""
        given = {name: value for name, value in parameters.items() if value not in (None, "")}
        return f"{path}?{urlencode({**given, 'token': self.token})}"

    def to(self, kind: str, *names: str) -> str:
        return f"{self.home}#{anchor(kind, *names)}"

    def records(self, **filters: str | int | None) -> str:
        return self.route("/records", **filters)

    def caused_by(self, cause: Cause, **filters: str | None) -> str:
        """The search for the executions that failed by exactly this root cause, including its absent fields."""
        place = {"causeWorkflow": cause.workflow, "causeStep": cause.component, "causeDependency": cause.dependency}
        return self.records(cause=cause.code, causeApplication=cause.application, **place, causeExact=1, **filters)

    def execution(
        self, execution_id: str, application: str | None = None, tenant_id: str | None = None, *, caller_of: str = ""
    ) -> str:
        """`caller_of` is the tenant of an execution that this one called, for when its own is not known."""
        return self.route("/execution", id=execution_id, application=application, tenant=tenant_id, callerOf=caller_of)

    def row(self, execution: ExecutionKey, part: str | None) -> str:
        return f"{self._rows_of(execution)}&part={part}" if part else self._rows_of(execution)

    def _address_of_rows(self, key: ExecutionKey) -> str:
        return self.route("/row", id=key.execution_id, application=key.application, tenant=key.tenant_id)
