"""However a hub is cut, and in whatever order its files came and went, every answer is that of one shard."""

import random
from pathlib import Path

import pytest

from tests.reference.spans.forests import SETTINGS
from tests.shards import inputs
from tests.shards.cutting import UNCUT, everything, shards_of, whole_weight
from tests.support.files import settle

NARROWINGS = (
    [],
    ["--since", "2026-10-17T11:00:00Z"],
    ["--since", "2026-10-16T20:00:00Z", "--until", "2026-10-18T03:00:00Z"],
    ["--tenant", "t1"],
    ["--application", "billing", "--until", "2026-10-18"],
)


def made_up_files(chance, kinds):
    """The lines of each file, by its name."""
    records, spans = inputs.runs_told_twice(chance, 3) if kinds == "both" else ([], [])
    records += inputs.record_lines(chance, 8) if kinds != "spans" else []
    spans += inputs.span_lines(chance, 14) if kinds != "records" else []
    dealt = {}
    for kind, lines in (("records", records), ("spans", spans)):
        chance.shuffle(lines)
        dealt |= {f"hub/{kind}-{number}.jsonl": lines[number::3] for number in range(3) if lines}
    return dealt


def assert_same_as_one_shard(cli, weight, *options):
    settle(Path("hub"))
    arguments = ["hub", "--config", "meshhub.toml", *options]
    with shards_of(UNCUT):
        expected = everything(cli, *arguments)
    with shards_of(weight):
        found = everything(cli, *arguments)
    for name, answer in expected.items():
        assert found[name] == answer, name


@pytest.fixture(autouse=True)
def _settings():
    Path("meshhub.toml").write_text(SETTINGS)


def case(*values, is_long=True):
    return pytest.param(*values, marks=[pytest.mark.long] if is_long else [])


@pytest.mark.parametrize(
    ("seed", "kinds", "shards"),
    [
        case(2, "both", 2, is_long=False),
        *(case(seed, "records", shards) for seed, shards in enumerate((2, 3, 5, 8, 13, 20, 30, 4, 6, 10))),
        *(case(seed, "spans", shards) for seed, shards in enumerate((3, 14, 5, 8, 2))),
        *(case(seed, "both", shards) for seed, shards in enumerate((6, 3, 10, 20, 4), 5)),
    ],
)
def test_in_shards_of_any_size(cli, resolved, seed, kinds, shards):
    for name, lines in made_up_files(random.Random(seed), kinds).items():
        inputs.write_lines(name, lines)
    narrowing = NARROWINGS[seed % len(NARROWINGS)]
    is_unknown_tenant = kinds == "spans" and "--tenant" in narrowing
    assert_same_as_one_shard(cli, whole_weight("hub") // shards, *([] if is_unknown_tenant else narrowing))
    assert len({job.shard.first_us for job in resolved}) > 1


@pytest.mark.parametrize(
    ("seed", "kinds", "shards", "rounds"),
    [case(0, "records", 3, 1, is_long=False), case(1, "records", 12, 6), case(2, "spans", 4, 3), case(3, "both", 5, 3)],
)
def test_as_files_are_added_changed_and_removed(cli, seed, kinds, shards, rounds):
    chance = random.Random(seed)
    files = made_up_files(chance, kinds)
    for name, lines in files.items():
        inputs.write_lines(name, lines)
    weight = whole_weight("hub") // shards
    settle(Path("hub"))
    with shards_of(weight):
        assert cli("show", "hub", "--config", "meshhub.toml").status == 0  # so that the cache holds the first shards
    for _ in range(rounds):
        name = chance.choice(sorted(files))
        if Path(name).exists() and len(list(Path("hub").iterdir())) > 2 and chance.random() < 0.4:
            Path(name).unlink()
        else:
            inputs.write_lines(name, [line for line in files[name] if chance.random() < 0.8])
        assert_same_as_one_shard(cli, weight)


@pytest.mark.long
def test_with_the_facts_of_an_uncut_hub_in_files(cli, monkeypatch):
    for name, lines in made_up_files(random.Random(4), "both").items():
        inputs.write_lines(name, lines)
    arguments = ["hub", "--config", "meshhub.toml", "--no-cache"]
    expected = everything(cli, *arguments)
    monkeypatch.setattr("meshhub.shards.startup.MOST_WEIGHT_IN_MEMORY", 0)
    assert everything(cli, *arguments) == expected
