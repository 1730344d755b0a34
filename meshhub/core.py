"""One reading of the files, with the engine over it and the results that several outputs build on."""

import threading
from functools import cached_property

from meshhub.analysis.federation import check_contracts
from meshhub.analysis.health import record_health
from meshhub.analysis.suites import latest_suites, pass_hat_k_by_workflow
from meshhub.analysis.trees import Trees
from meshhub.analysis.versions import newest_snapshots
from meshhub.engine.connection import connect
from meshhub.engine.engine import Engine
from meshhub.engine.parts import provide_parts
from meshhub.model.federation import ContractCheck
from meshhub.model.observed import RecordHealth
from meshhub.origin import Origin
from meshhub.store.reading import Reading, Segment

_DUCKDB_SHARE = 0.7  # of --memory-limit; the rest is for Python and for what DuckDB does not count


class Core:
    """For meshhub's own modules, and free to change between releases."""

    def __init__(self, origin: Origin, reading: Reading) -> None:
        self.origin = origin
        self.reading = reading
        self.newest = newest_snapshots(reading.snapshots)
        self.suites = latest_suites(reading.eval_runs)
        self.engine = self._start_engine()
        self.trees = Trees(self.engine, [source.name for source in reading.sources])
        self._open = threading.Lock()
        origin.hold()

    def _start_engine(self) -> Engine:
        settings = self.origin.settings
        memory_bytes = settings.memory_bytes and int(settings.memory_bytes * _DUCKDB_SHARE)
        spill_folder = self.origin.store.workspace.path / f"spill-{id(self)}"
        engine = Engine(connect(spill_folder, settings.thread_count, memory_bytes))
        provide_parts(engine, self.reading.parts)
        engine.provide_rows("segments", dict.fromkeys(Segment._fields, "bigint"), lambda: self.reading.segments)
        engine.provide_rows(
            "time_window",
            {"since": "timestamptz", "until": "timestamptz"},
            lambda: [(settings.since or "-infinity", settings.until or "infinity")],
        )
        engine.provide_rows(
            "workflow_evals",
            {"application": "varchar", "workflow": "varchar", "pass_hat_k": "boolean"},
            lambda: [(*key, passes) for key, passes in pass_hat_k_by_workflow(self.suites).items()],
        )
        return engine

    @cached_property
    def contracts(self) -> ContractCheck:
        return check_contracts(self.newest)

    @cached_property
    def records(self) -> dict[str, RecordHealth]:
        """By application, for those that have any."""
        return record_health(self.engine)

    def close(self) -> None:
        if self._open.acquire(blocking=False):
            self.engine.close()
            self.reading.parts.clear()
            self.origin.let_go()
