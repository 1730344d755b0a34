"""Sums the signals that each tier 0 agent reads. The sums are exact, so order and thread count cannot change them.

A double is a whole number times a power of two. DuckDB sums the values of each scale as integers, and Python adds the
few sums that result as fractions. A `Fold` remembers where it stopped, and next time reads only newer records.
"""

import glob
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import duckdb
import msgspec

from meshhub.common.errors import InputError
from meshhub.signals.store.log import Log
from meshhub.signals.topology import Agent, Topology

_TAIL_ROWS = 50_000  # How many unsealed signals are handed to DuckDB at once.

_SEGMENTS = "SELECT * FROM read_parquet(from_json($source, '[\"VARCHAR\"]'), hive_partitioning = false)"
_TAIL = """
    SELECT unnest(from_json($source, '[{"seq": "BIGINT", "device_id": "VARCHAR", "signal_class": "VARCHAR",
        "value": "DOUBLE", "device_seq": "BIGINT"}]'), recursive := true)
"""
_SIGNALS = """
    SELECT {key} AS key, seq, device_id, device_seq, value FROM ({source})
    WHERE seq > {after} AND seq <= {up_to} AND value IS NOT NULL {only_devices}
"""
_ONLY_DEVICES = "AND device_id IN (SELECT unnest(from_json($devices, '[\"VARCHAR\"]')))"
_NO_SIGNALS = "CREATE OR REPLACE TABLE {table} (key TEXT, seq BIGINT, device_id TEXT, device_seq BIGINT, value DOUBLE)"
_KEEP_LATEST = """
    CREATE OR REPLACE TABLE {table} AS
    SELECT key, arg_max(seq, device_seq) AS seq, device_id, max(device_seq) AS device_seq,
        arg_max(value, device_seq) AS value
    FROM (FROM {table} UNION ALL {signals}) GROUP BY key, device_id
"""
# A double between 2^-10 and 2^62 splits exactly into two BIGINTs: its whole part, and its fraction in units of 2^-62.
# Any other double is first divided by a power of two to bring it into that range.
_FRACTION_BITS = 62
_SUMS = """
    WITH placed AS (
        SELECT key, seq, value, CASE
            WHEN abs(value) BETWEEN 0.001::DOUBLE AND 1e18 OR value = 0 THEN 0
            ELSE least(floor(log2(abs(value))), 1023)::SMALLINT
        END AS exponent FROM ({signals})
    ),
    scaled AS (SELECT *, CASE WHEN exponent = 0 THEN value ELSE value / pow(2, exponent) END AS part FROM placed)
    SELECT key, exponent, sum(trunc(part)::BIGINT), sum(((part - trunc(part)) * pow(2, 62))::BIGINT),
        count(*), max(value), min(seq), max(seq)
    FROM scaled GROUP BY key, exponent
"""


class Summary(NamedTuple):
    """The count (`weight`), exact total and maximum of the signals that an agent reads. There is at least one."""

    weight: int
    total: Fraction
    peak: float
    first_seq: int
    last_seq: int


class _Grouping(NamedTuple):
    """One GROUP BY over the signals after seq `after`. Agents that select signals by the same column share it."""

    column: str | None
    is_latest: bool
    after: int
    devices: frozenset[str]


class _RunningSums(NamedTuple):
    """The summaries of one grouping so far, by class or device, and the last `seq` that they include."""

    up_to: int
    by_key: dict[str, Summary]


class Folded(NamedTuple):
    """The summary of each tier 0 agent that has input.

    If every such agent selects by class, `unread` counts the signals of each class that none of them reads.
    """

    by_agent: dict[str, Summary]
    unread: dict[str, int]


class Fold:
    def __init__(self, log: Log) -> None:
        self._log = log
        self._progress: dict[_Grouping, _RunningSums] = {}

    @cached_property
    def _engine(self) -> duckdb.DuckDBPyConnection:
        # No extension is fetched, and nothing is spilled into the working folder.
        settings: dict[str, Any] = {"autoinstall_known_extensions": False, "temp_directory": ""}
        return duckdb.connect(config=settings).execute("SET enable_progress_bar = false")

    def over(self, topology: Topology, after: int, up_to: int) -> Folded:
        """Summarises the signals after seq `after`, up to and including `up_to`."""
        readers: dict[tuple[str | None, bool], list[Agent]] = {}
        for agent in topology.agents:
            if agent.tier == 0:
                column = "signal_class" if agent.signal_class else "device_id" if agent.device else None
                readers.setdefault((column, agent.readings == "latest"), []).append(agent)
        earlier, self._progress = self._progress, {}
        by_agent: dict[str, Summary] = {}
        unread: dict[str, int] = {}
        for (column, is_latest), agents in readers.items():
            grouping = _Grouping(column, is_latest, after, frozenset(filter(None, (each.device for each in agents))))
            by_key = self._advance(grouping, earlier.get(grouping), up_to)
            keys = {agent.id: agent.signal_class or agent.device or "" for agent in agents}
            by_agent |= {name: by_key[key] for name, key in keys.items() if key in by_key}
            unread |= {key: summary.weight for key, summary in by_key.items()}
        if any(column != "signal_class" for column, _ in readers):
            return Folded(by_agent, {})
        read = {agent.signal_class for agent in topology.agents}
        return Folded(by_agent, {key: unread[key] for key in sorted(unread) if key not in read})

    def _advance(self, grouping: _Grouping, progress: _RunningSums | None, up_to: int) -> dict[str, Summary]:
        table = f"latest_by_{grouping.column}"
        if progress is None or progress.up_to > up_to:
            progress = _RunningSums(grouping.after, {})
            if grouping.is_latest:
                self._query(_NO_SIGNALS.format(table=table))
        by_key = progress.by_key
        for source, content in self._sources(progress.up_to, up_to):
            key, only_devices = grouping.column or "''", _ONLY_DEVICES if grouping.devices else ""
            signals = _SIGNALS.format(
                key=key, source=source, after=progress.up_to, up_to=up_to, only_devices=only_devices
            )
            given = {"source": content} | ({"devices": grouping.devices} if grouping.devices else {})
            if grouping.is_latest:
                self._query(_KEEP_LATEST.format(table=table, signals=signals), **given)
                by_key = _with_sums({}, self._query(_SUMS.format(signals=f"FROM {table}")))
            else:
                by_key = _with_sums(by_key, self._query(_SUMS.format(signals=signals), **given))
        self._progress[grouping] = _RunningSums(up_to, by_key)
        return by_key

    def _sources(self, after: int, up_to: int) -> Iterator[tuple[str, list[Any]]]:
        """Yields a query and its parameter for the sealed segments, and then for each batch of unsealed signals."""
        spans = self._log.spans(after, up_to)
        self._log.count_read(max(up_to - after, 0))
        if files := [glob.escape(str(self._log.segment(span).absolute())) for span in spans if span.file_sha256]:
            yield _SEGMENTS, files
        tail = []
        for span in spans:
            if not span.file_sha256:
                tail += [
                    {"seq": seq, "device_id": device, "signal_class": kind, "value": value, "device_seq": device_seq}
                    for seq, device, kind, value, device_seq, payload in self._log.read(span)[0]
                    if payload is None
                ]
            if tail and (len(tail) >= _TAIL_ROWS or span is spans[-1]):
                yield _TAIL, tail
                tail = []

    def _query(self, query: str, **given: object) -> list[tuple[Any, ...]]:
        try:
            parameters = {name: msgspec.json.encode(value).decode() for name, value in given.items()}
            return self._engine.execute(query, parameters).fetchall()
        except duckdb.OutOfMemoryException:
            raise MemoryError from None
        except (duckdb.IOException, UnicodeEncodeError) as error:
            cause = str(error).splitlines()[0]
            raise InputError(
                "hub.input-unreadable", f"cannot read the segments of {self._log.place}: {cause}"
            ) from None
        except RuntimeError as error:
            if str(error) == "Query interrupted":  # This is how DuckDB reports Ctrl+C.
                self._engine.interrupt()
                raise KeyboardInterrupt from None
            raise


def _with_sums(by_key: dict[str, Summary], sums: list[tuple[Any, ...]]) -> dict[str, Summary]:
    for key, exponent, wholes, fractions, weight, peak, first_seq, last_seq in sums:
        total = (wholes + Fraction(fractions, 2**_FRACTION_BITS)) * Fraction(2) ** exponent
        if known := by_key.get(key):
            weight, total, peak = weight + known.weight, total + known.total, max(peak, known.peak)
            first_seq, last_seq = min(first_seq, known.first_seq), max(last_seq, known.last_seq)
        by_key[key] = Summary(weight, total, peak, first_seq, last_seq)
    return by_key
