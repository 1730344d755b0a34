"""The rows of the views whose answers are put together in Python."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec.structs import asdict

from meshhub.dataset import Dataset
from meshhub.model.changes import Change
from meshhub.model.explanations import Explanation


def cause_rows(dataset: Dataset) -> Iterator[dict[str, Any]]:
    for each in dataset.cause_evidence:
        hit = {f"{name}_hit": getattr(each.cause.hit, name) for name in ("tenants", "users")}
        yield asdict(each.cause) | hit | {"affected_applications": list(each.victims)}


def change_rows(dataset: Dataset) -> Iterator[dict[str, Any]]:
    for position, change in enumerate(dataset.changes, 1):
        events = [{"from": None, "to": None} | msgspec.to_builtins(each) for each in change.coincides]
        yield asdict(change) | _levels(change) | {"position": position, "started_at": change.at, "coincides": events}


def canary_rows(dataset: Dataset) -> Iterator[dict[str, Any]]:
    for canary in dataset.canaries:
        versions = {"application_version": canary.version, "other_versions": canary.others}
        for each in canary.explanations:
            yield asdict(canary) | versions | asdict(each) | _levels(each) | {"explanation": each}


def forecast_rows(dataset: Dataset) -> Iterator[dict[str, Any]]:
    if forecast := dataset.outlook.forecast:
        yield asdict(forecast) | {"unpriced_calls": forecast.unpriced_calls or 0}


def saving_rows(dataset: Dataset) -> Iterator[dict[str, Any]]:
    return (asdict(each) | {"position": position} for position, each in enumerate(dataset.savings, 1))


def _levels(compared: Change | Explanation) -> dict[str, Any]:
    sides = {"before": compared.before, "after": compared.after}
    return {f"{side}_{key}": value for side, level in sides.items() for key, value in asdict(level).items()}
