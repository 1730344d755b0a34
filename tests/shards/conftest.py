import pytest

from meshhub.shards import resolver
from tests.ingest.conftest import _own_folders  # noqa: F401


@pytest.fixture
def resolved(monkeypatch):
    """The jobs that were resolved in this process, in no order."""
    jobs, resolve = [], resolver.resolve

    def noting(job):
        jobs.append(job)
        return resolve(job)

    monkeypatch.setattr(resolver, "resolve", noting)
    return jobs
