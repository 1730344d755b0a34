import tempfile

import pytest


@pytest.fixture(autouse=True)
def _own_folders(tmp_path, monkeypatch):
    """The working directory, with `cache` and `tmp` in it for what meshhub keeps."""
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("MESHHUB_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    monkeypatch.setattr(tempfile, "tempdir", None)
