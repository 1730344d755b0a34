"""What the views of causes and changes need from Python."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec.structs import asdict

from meshhub.dataset import Dataset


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
