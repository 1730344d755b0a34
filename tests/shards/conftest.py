import pytest

from meshhub.shards import merging
from tests.ingest.conftest import _own_folders  # noqa: F401


@pytest.fixture
def resolved(monkeypatch):
    """The jobs that were resolved in this process, in no order."""
    jobs, resolve = [], merging.resolve

    def noting(job):
        jobs.append(job)
        return resolve(job)

    monkeypatch.setattr(merging, "resolve", noting)
    return jobs
