"""Small made-up nights, and ways to look into a history without meshhub's help."""

import json
import os
import time
from pathlib import Path

import duckdb

from tests.support.records import call, export, origin, record

DAY = 86_400
NOW = "2026-11-15T09:00:00Z"  # thirty days after the made-up records' clock starts


def night(day, folder="files"):
    """A file with one request of two executions, `order-DAY` and `pay-DAY`, which cost a dollar together."""
    order, pay, start = f"order-{day}", f"pay-{day}", day * DAY
    caller = record("shop", order, start=start, seconds=5, usd=0.25, toolCalls=[call(f"k{day}", ("bank", pay))])
    receiver = record("bank", pay, start=start + 1, usd=0.75, origin=origin("shop", order, f"k{day}"))
    return export(Path(f"{folder}/{day:03}.jsonl"), caller, receiver)


def manifest(history="h"):
    return json.loads(max(Path(history, "_meshhub_manifests").glob("*.json")).read_text())


def stored(table, columns, history="h"):
    """The rows of a flat table, read by DuckDB alone."""
    files = [
        f"{history}/{each['tables'][table]['path']}" for each in manifest(history)["shards"] if table in each["tables"]
    ]
    return duckdb.sql(f"select {columns} from read_parquet({files}) order by all").fetchall() if files else []


def stored_ids(history="h"):
    return [each for (each,) in stored("records", "execution_id", history)]


def ids_of(*days):
    return sorted(f"{kind}-{day}" for day in days for kind in ("order", "pay"))


def state_of(history="h"):
    return {file: file.read_bytes() for file in Path(history).rglob("*") if file.is_file()}


def age(history="h", hours=25):
    """Makes all that is in the history now that much older."""
    for file in Path(history).rglob("*"):
        os.utime(file, (time.time(), file.stat().st_mtime - hours * 3600))
