import json

import pytest

import meshhub
from tests.reference.executions import kept
from tests.support.places import DEMO


@pytest.fixture(scope="package")
def demo():
    with meshhub.load(DEMO) as hub:
        yield hub


@pytest.fixture(scope="package")
def roots():
    """The demo's executions that count, read without meshhub."""
    files = sorted(DEMO.glob("*/*.jsonl"))
    return kept((file, json.loads(line)) for file in files for line in file.read_bytes().splitlines())
