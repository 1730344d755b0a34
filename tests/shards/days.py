"""A made-up hub of one request a day, cut so that each day is a shard."""

import json
from pathlib import Path

import pytest

import meshhub
from tests.ingest.runs import saved
from tests.shards.cutting import shards_of
from tests.shards.inputs import DAY
from tests.support.records import START, call, origin, record

WEIGHT = 600  # a day's two records and one call weigh 510
CUT = f"import meshhub.shards.startup as s; s.SHARD_WEIGHT = s.MOST_UNCUT_WEIGHT = {WEIGHT}"


@pytest.fixture
def _a_shard_a_day():
    with shards_of(WEIGHT):
        yield


def caller(day):
    """It books $3, of which $2 is its receiver's bill."""
    asking = call(f"key-{day}", ("billing", f"bill-{day}"))
    return record("desk", f"ask-{day}", start=day * DAY, usd=3, toolCalls=[asking])


def receiver(day, *, late=0, **fields):
    asked = origin("desk", f"ask-{day}", f"key-{day}")
    return record("billing", f"bill-{day}", start=(day + late) * DAY, usd=2, origin=asked, **fields)


def save(name, *records):
    saved(Path("hub", f"{name}.jsonl"), "".join(json.dumps(each) + "\n" for each in records).encode())


def save_days(*days):
    for day in days:
        save(f"day-{day}", caller(day), receiver(day))


def trees(**options):
    """By the id of its root, the applications in each tree."""
    with meshhub.load("hub", **options) as hub:
        return {each.root_execution_id: sorted(each.applications) for each in hub.trees}


def whole_trees(*days):
    return {f"ask-{day}": ["billing", "desk"] for day in days}


def days_of(jobs):
    """The day of each resolved shard. The jobs are then forgotten."""
    days = sorted(round((job.shard.first_us / 10**6 - START.timestamp()) / DAY) for job in jobs)
    jobs.clear()
    return days
