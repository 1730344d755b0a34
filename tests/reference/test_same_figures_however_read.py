"""How the records are laid out in files, and how the files are read, changes no figure."""

import json
import os
import random
import subprocess
from pathlib import Path

import pytest
from hypothesis import given

from tests.reference import answers
from tests.reference.answers import assert_same, new_folder, quick, without_files
from tests.reference.executions import merit
from tests.reference.meshes import ODD_NAMES, Maker, Mesh, meshes
from tests.support.files import settle
from tests.support.places import MESHHUB


@pytest.fixture
def laid_out(tmp_path, monkeypatch):
    """A mesh in the working directory, and the reference's answers."""
    monkeypatch.chdir(tmp_path)
    mesh = Maker(random.Random(7), ODD_NAMES[5:9], 40, 1).mesh()
    lines = answers.write(Path("hub"), mesh, 3)
    settle(Path("hub"))
    return answers.of_reference([(f"hub/{file}", each) for file, each in lines], mesh.runs)


@quick(5)
@given(meshes())
@pytest.mark.long
def test_splitting_and_reordering_files(mesh):
    # Between copies that are equally good, the order of reading is meant to decide.
    records = list({(answers.identity(each), merit(each)): each for each in mesh.records}.values())
    with new_folder() as folder:
        answers.write(folder / "one", Mesh(records, mesh.runs))
        answers.write(folder / "many", Mesh(records[::-1], mesh.runs[::-1]), 9)
        assert_same(without_files(answers.of_meshhub("many")), without_files(answers.of_meshhub("one")))


@pytest.mark.long
@pytest.mark.parametrize(
    ("block_bytes", "arrow_bytes", "options"),
    [
        (256, 10**9, {"cache": False, "threads": 1}),
        (20_000, 0, {"cache": False, "threads": 8}),
        (20_000, 30_000, {"cache": False, "threads": 2}),
        (10**7, 0, {"cache": False}),
        (10**7, 10**9, {"cache": False, "memory_limit": "256MB"}),
    ],
)
def test_blocks_threads_and_where_parts_are_held(laid_out, monkeypatch, block_bytes, arrow_bytes, options):
    monkeypatch.setattr("meshhub.ingest.blocks.BLOCK_BYTES", block_bytes)
    monkeypatch.setattr("meshhub.ingest.batch_pool.ARROW_BYTES", arrow_bytes)
    assert_same(answers.of_meshhub("hub", **options), laid_out)


@pytest.mark.parametrize("block_bytes", [20_000, 10**7])
def test_a_cold_a_partly_warm_and_a_warm_cache(laid_out, monkeypatch, block_bytes):
    monkeypatch.setattr("meshhub.ingest.blocks.BLOCK_BYTES", block_bytes)
    answers.of_meshhub("hub/002.jsonl", "hub/001.jsonl")
    assert_same(answers.of_meshhub("hub"), laid_out)
    assert_same(answers.of_meshhub("hub"), laid_out)
    # A new question, so that the answers come from the cached parts.
    assert_same(answers.of_meshhub("hub", since="2000-01-01"), laid_out)


def test_the_time_zone_and_the_locale(laid_out):
    def printed(**environment):
        command = [*MESHHUB, "show", "hub", "--json", "--no-cache"]
        return subprocess.run(command, env=os.environ | environment, capture_output=True, check=True).stdout

    far = printed(TZ="Pacific/Kiritimati", LC_ALL="C", PYTHONHASHSEED="1")
    assert far == printed(TZ="America/St_Johns", LC_ALL="C.UTF-8", PYTHONHASHSEED="2")
    health = json.loads(far)["result"]["health"]
    assert {each["application"]: each["records"] for each in health if "records" in each} == laid_out["health"]
