"""One reading of the files, with the engine over it and the results that several outputs build on."""

import threading
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import msgspec

from meshhub.analysis.federation import check_contracts
from meshhub.analysis.health import record_health
from meshhub.analysis.suites import latest_suites, pass_hat_k_by_workflow
from meshhub.analysis.trees import Trees
from meshhub.analysis.versions import newest_snapshots
from meshhub.engine.answers import Answers
from meshhub.engine.connection import connect
from meshhub.engine.engine import Engine, sql_fingerprint
from meshhub.engine.parts import provide_parts
from meshhub.fingerprint import fingerprint
from meshhub.model.federation import ContractCheck
from meshhub.model.observed import RecordHealth
from meshhub.origin import Origin
from meshhub.store.cache import release
from meshhub.store.reading import Reading, Segment

_Given = dict[str, tuple[dict[str, str], Sequence[Sequence[Any]]]]  # by table, its columns' types and its rows

_SUMS = ("radar", "health", "daily_spend", "error_codes", "tool_usage", "versions_run")
_DUCKDB_SHARE = 0.7  # of --memory-limit; the rest is for Python and for what DuckDB does not count


class Core:
    """For meshhub's own modules, and free to change between releases."""

    def __init__(self, origin: Origin, reading: Reading) -> None:
        self.origin = origin
        self.reading = reading
        self.newest = newest_snapshots(reading.snapshots)
        self.suites = latest_suites(reading.eval_runs)
        given = self._given()
        self._question = self._identity_of(given)
        self.engine = self._start_engine(given)
        self.trees = Trees(self.engine, [source.name for source in reading.sources])
        self._open = threading.Lock()
        origin.hold()

    def _given(self) -> _Given:
        """With the parts, these rows are all that a file in `sql/queries` may depend on."""
        settings = self.origin.settings
        return {
            "segments": (dict.fromkeys(Segment._fields, "bigint"), self.reading.segments),
            "time_window": (
                {"since": "timestamptz", "until": "timestamptz"},
                [(settings.since or "-infinity", settings.until or "infinity")],
            ),
            "workflow_evals": (
                {"application": "varchar", "workflow": "varchar", "pass_hat_k": "boolean"},
                [(*key, passes) for key, passes in pass_hat_k_by_workflow(self.suites).items()],
            ),
        }

    def _identity_of(self, given: _Given) -> bytes | None:
        """Everything that decides the queries' answers, or `None` if a part is not one that the cache vouches for."""
        parts = [batch.parts[number] for batch, number in self.reading.parts]
        is_settled = all(source.is_settled for source in self.reading.sources)
        if not (parts and is_settled and self.origin.store.cache) or any(part.tables for part in parts):
            return None
        code = release() + fingerprint("core.py", "engine/*.py", "analysis/*.py") + sql_fingerprint()
        return msgspec.msgpack.encode([code, parts, given])

    def _start_engine(self, given: _Given) -> Engine:
        settings, store = self.origin.settings, self.origin.store
        memory_bytes = settings.memory_bytes and int(settings.memory_bytes * _DUCKDB_SHARE)
        spill_folder = store.workspace.path / f"spill-{id(self)}"
        answers = Answers(store.cache.recall(self._question)) if store.cache and self._question else None
        engine = Engine(partial(connect, spill_folder, settings.thread_count, memory_bytes), answers)
        provide_parts(engine, self.reading.parts)
        for name, (columns, rows) in given.items():
            engine.provide_rows(name, columns, partial(list, rows))
        return engine

    def work_ahead(self, *, for_page: bool) -> None:
        """For a caller that will ask for every result. Calls and trees are one chain; the rest runs beside it."""
        settings = self.origin.settings
        if settings.thread_count > 1 and not settings.memory_bytes:
            self.engine.work_ahead(*_SUMS, *(["spend_by_model"] if for_page else []))
            self.trees.count()

    @cached_property
    def contracts(self) -> ContractCheck:
        return check_contracts(self.newest)

    @cached_property
    def records(self) -> dict[str, RecordHealth]:
        """By application, for those that have any."""
        return record_health(self.engine)

    def close(self) -> None:
        if self._open.acquire(blocking=False):
            cache, learned = self.origin.store.cache, self.engine.answers and self.engine.answers.to_save()
            if cache and self._question and learned:
                cache.remember(self._question, learned)
            self.engine.close()
            self.reading.parts.clear()
            self.origin.let_go()
