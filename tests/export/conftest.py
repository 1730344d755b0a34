import contextlib
import shutil
from pathlib import Path

import pytest

from meshhub.cli.main import main
from tests.export.histories import write_mesh

_MADE = {
    "h": ["monday", "tuesday"],
    "p": ["monday", "tuesday", "--format", "parquet"],
    "monday.duckdb": ["monday", "--raw-records"],
}


@pytest.fixture(scope="session")
def _exports(tmp_path_factory):
    return tmp_path_factory.mktemp("exports")


@pytest.fixture
def made(_exports, capsys):
    """Copies an export of the made-up mesh into the working directory. Each is written once, as that takes long."""

    def copy(name):
        if not (kept := _exports / name).exists():
            with contextlib.chdir(_exports):
                write_mesh()
                assert main(["export", *_MADE[name], "--out", name]) == 0
            capsys.readouterr()
        return Path((shutil.copytree if kept.is_dir() else shutil.copy)(kept, name))

    return copy
