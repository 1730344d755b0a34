import gc
import json
from dataclasses import dataclass

import pytest

from meshhub.cli.main import main

pytest_plugins = ["tests.support.hub_fixtures", "tests.support.small_fixtures"]


def pytest_collection_finish():
    """The collector would go through every imported module again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def envelope(self):
        return json.loads(self.out)

    @property
    def result(self):
        assert self.envelope["ok"], self.err
        return self.envelope["result"]

    @property
    def error(self):
        return self.envelope["error"]


@pytest.fixture(scope="session", autouse=True)
def _never_the_users_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MESHHUB_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def _in_its_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli(capsys):
    """Runs a command line in this process."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return run
