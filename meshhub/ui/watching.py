"""Reloads the files when they change. Each request sees one reading, which stays open until its last request ends."""

import contextlib
import threading
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from meshhub.common import limits
from meshhub.dataset import Dataset
from meshhub.report.attention import needs_attention
from meshhub.report.html.applications import Application, applications_of
from meshhub.report.html.page import frame_of, listed_causes, page_pieces
from meshhub.report.html.rendering import encoded
from meshhub.report.links import Links
from meshhub.ui.calls import Routes, routes_of

_SUGGESTED_TENANTS = 200  # The form suggests this many, and any other can be typed.


class State:
    """One reading of the files, with the answers that are cached until the files change."""

    def __init__(self, dataset: Dataset, token: str) -> None:
        dataset.engine.turn_interactive()
        self.dataset = dataset
        self.links = Links(token, is_home=False)

    @cached_property
    def page(self) -> bytes:
        pieces = page_pieces(self.dataset, Links(self.links.token), limits.PAGE_TREES, limits.PAGE_TREE_ROWS)
        return encoded("".join(pieces))

    @cached_property
    def frame(self) -> dict[str, Any]:
        return frame_of(self.dataset)

    @cached_property
    def listed_causes(self) -> set[str]:
        """The anchors of the causes that have a row on the page."""
        return set(listed_causes(self.dataset, needs_attention(self.dataset), self.links))

    @cached_property
    def applications(self) -> dict[str, Application]:
        return applications_of(self.dataset)

    @cached_property
    def choices(self) -> dict[str, list[str]]:
        """The values that the search's form offers for each filter."""
        found = self.dataset.engine.tuples("ui/choices", most_tenants=_SUGGESTED_TENANTS)[0]
        lists = zip(("workflow", "status", "tenant"), found, strict=True)
        choices = {"application": sorted(self.dataset.records)} | {name: values or [] for name, values in lists}
        used = {(each.kind, each.name) for each in self.dataset.dependencies}
        models = {each.model for each in self.dataset.model_spend if each.model}
        tools = {name for edge in self.dataset.edges for name in edge.tools}
        return choices | {
            "model": sorted(models | {name for kind, name in used if kind == "model"}),
            "tool": sorted(tools | {name for kind, name in used if kind == "tool"}),
        }

    @cached_property
    def routes(self) -> Routes:
        return routes_of(self.dataset)


class Watcher:
    def __init__(self, dataset: Dataset, token: str) -> None:
        self._token = token
        self._state = State(dataset, token)
        self._users: Counter[State] = Counter()
        self._reading = threading.Lock()  # Readings share a loader, so they are opened and closed one at a time.
        self._counting = threading.Lock()  # A separate lock, so a finished request does not wait for a reload.

    @contextlib.contextmanager
    def current(self) -> Iterator[State]:
        """Yields the current reading. If a file has become unreadable it raises, and keeps the last good reading."""
        with self._reading:
            earlier = self._state
            dataset = earlier.dataset.refreshed()
            state = earlier if dataset is earlier.dataset else State(dataset, self._token)
            with self._counting:
                self._state = state
                self._users[state] += 1
                is_left = earlier not in self._users
            if is_left:
                earlier.dataset.close()
        try:
            yield state
        finally:
            with self._counting:
                self._users -= Counter([state])
                is_left = state not in self._users and state is not self._state
            if is_left:
                with self._reading:
                    state.dataset.close()

    def close(self) -> None:
        with self._reading:
            self._state.dataset.close()
