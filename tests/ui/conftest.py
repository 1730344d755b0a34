import contextlib

import pytest

from tests.support.places import DEMO
from tests.support.records import export
from tests.ui.serving import serving


@pytest.fixture(scope="session")
def demo():
    with serving(DEMO) as client:
        yield client


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Serves the folder `hub`, after adding the records to it."""
    monkeypatch.chdir(tmp_path)
    with contextlib.ExitStack() as stack:

        def start(*records, **options):
            export(tmp_path / "hub" / "records.jsonl", *records)
            return stack.enter_context(serving("hub", **options))

        yield start
