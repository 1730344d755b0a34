"""As files come and go, every record stays in exactly one shard, and in the same one as its caller."""

import contextlib
import random
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from meshhub.analysis.given import given_tables
from meshhub.common.options import Options
from meshhub.ingest.loader import Loader
from meshhub.shards.parts import numbered_parts, tables_of
from meshhub.shards.replanning import current_plan
from meshhub.shards.resolver import Resolver
from meshhub.shards.startup import give_segments_by_number
from tests.shards.days import save
from tests.support.loading import use_blocks_of
from tests.support.records import call, origin, record

FILES, WEIGHT = 12, 2000


def made_up_chains(chance):
    """The records of each file. Those named `7.0`, `7.1` and so on call one another in turn."""
    files = [[] for _ in range(FILES)]
    for chain in range(70):
        place = chance.randrange(FILES)
        for link in range(length := chance.choice((1, 1, 2, 4))):
            name, below = f"{chain}.{link}", f"{chain}.{link + 1}"
            fields = {"origin": origin("desk", f"{chain}.{link - 1}", f"key-{name}")} if link else {}
            calls = [call(f"key-{below}", ("desk", below))] * (link + 1 < length)
            # A file has ten minutes of its own, but some of its records are from any other time.
            start = 600 * (place if chance.random() < 0.93 else chance.randrange(FILES)) + chance.randrange(600)
            files[place].append(record("desk", name, start=start, toolCalls=calls, **fields))
            place = place if chance.random() < 0.7 else chance.randrange(FILES)
    return files


def planned():
    """The shards of the hub, and the places among them of each record, by the rule that `Shard` states."""
    loader = Loader(["hub"], Options().settings)
    with contextlib.closing(loader.pool):
        reading = loader.read()
        parts, given = numbered_parts(reading, loader.settings, loader.pool), given_tables(reading, loader.settings, {})
        give_segments_by_number(given, parts)
        shards = current_plan(Resolver(parts, [], given, loader.settings, loader.pool), WEIGHT)
        places = {}
        for part, tables in tables_of(parts).items():
            rows = pq.read_table(tables["records"])
            columns = rows["execution_id"], rows["node"], rows["started_at"].cast(pa.int64())
            for name, node, start in zip(*(each.to_pylist() for each in columns), strict=True):
                places[name] = [place for place, each in enumerate(shards) if holds(each, part, node, start)]
    return shards, places


def holds(shard, part, node, start_us):
    if not (moved := shard.parts.get(part)):
        return False
    if start_us >= shard.until_us:
        return node in moved.added
    return start_us >= shard.first_us and node not in moved.removed


@pytest.mark.parametrize(
    ("seed", "rounds"), [(0, 5), *(pytest.param(seed, 20, marks=pytest.mark.long) for seed in range(1, 9))]
)
def test_as_files_come_and_go(monkeypatch, seed, rounds):
    use_blocks_of(monkeypatch, 6000)
    chance = random.Random(seed)
    files, earlier, kept = made_up_chains(chance), [], 0
    for changed in (chance.sample(range(FILES), 8), *([chance.randrange(FILES)] for _ in range(rounds))):
        for number in changed:
            if (path := Path(f"hub/{number}.jsonl")).exists():
                path.unlink()
            else:
                save(str(number), *files[number])
        shards, places = planned()
        assert {len(each) for each in places.values()} == {1}
        for name, place in places.items():
            chain, link = name.split(".")
            assert places.get(f"{chain}.{int(link) + 1}", place) == place, name
        earlier, kept = shards, kept + sum(each in earlier for each in shards)
    assert kept >= rounds
