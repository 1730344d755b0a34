"""What the views of causes, changes and requests need from Python."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec.structs import asdict

from meshhub.common.sql_files import sql_text
from meshhub.dataset import Dataset
from meshhub.engine.connection import joins_as_written
from meshhub.engine.engine import Engine


def cause_rows(dataset: Dataset) -> Iterator[dict[str, Any]]:
    for each in dataset.cause_evidence:
        yield asdict(each.cause) | {"affected_applications": list(each.victims)}


def change_rows(dataset: Dataset) -> Iterator[dict[str, Any]]:
    for position, change in enumerate(dataset.changes, 1):
        levels = {
            f"{side}_{key}": value
            for side in ("before", "after")
            for key, value in asdict(getattr(change, side)).items()
        }
        events = [{"from": None, "to": None} | msgspec.to_builtins(each) for each in change.coincides]
        yield asdict(change) | levels | {"position": position, "started_at": change.at, "coincides": events}


def create_request_times(engine: Engine) -> None:
    """`given.request_times`, by the query that marks a tree's critical path. It takes a parameter, as no view can."""
    text = sql_text("time/critical_paths")
    with engine.connection(text) as connection, joins_as_written(connection):
        statement = f"create table given.request_times as select * exclude (path) from (\n{text}\n)"
        connection.execute(statement, {"record_ids": None})
