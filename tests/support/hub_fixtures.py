import pytest

from tests.support.declared import save
from tests.support.records import export


@pytest.fixture
def write(cli, tmp_path):
    """Saves made-up snapshots, eval runs and records in a folder, and gives the folder's name."""

    def saved(*documents, to="hub"):
        records = [each for each in documents if "executionId" in each]
        export(tmp_path / to / "records.jsonl", *records)
        for number, document in enumerate(each for each in documents if "executionId" not in each):
            save(tmp_path / to / f"{number:03}.json", document)
        return to

    return saved


@pytest.fixture
def check(cli, tmp_path):
    """Runs the gate on `hub`, with `config` as its TOML."""

    def run(*options, config=None):
        if config is not None:
            (tmp_path / "gate.toml").write_bytes(config if isinstance(config, bytes) else config.encode())
            options += ("--config", "gate.toml")
        return cli("check", "hub", "--json", *options)

    return run
