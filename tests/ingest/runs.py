"""Runs whose answer shows which content was read, and whose progress shows how much of it."""

import json
from pathlib import Path
from typing import NamedTuple

import meshhub
from tests.support.files import settle
from tests.support.loading import written
from tests.support.records import record


class Run(NamedTuple):
    spend: float
    bytes_read: int


def spending(usd, count=1, prefix="e"):
    return "".join(json.dumps(record("app", f"{prefix}{n}", usd=usd)) + "\n" for n in range(count)).encode()


def saved(name, content):
    """Gives the file's size, once the cache may trust it."""
    settle(written(name, content))
    return len(content)


def spend_of(hub):
    return sum(each.records.spend_usd for each in hub.health if each.records)


def run(*paths, **options):
    totals = [0]
    with meshhub.load(*paths or ["hub"], progress=lambda _, total: totals.append(total), **options) as hub:
        return Run(spend_of(hub), totals[-1])


def files_in(*folders):
    return sorted(path for folder in folders for path in Path(folder).rglob("*") if path.is_file())
