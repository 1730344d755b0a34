import os
from pathlib import Path

import pytest

from benchmarks import s3
from tests.ingest.conftest import _own_folders  # noqa: F401
from tests.shards.conftest import resolved  # noqa: F401


@pytest.fixture(scope="session")
def s3_endpoint(tmp_path_factory):
    if not s3.weed_program():
        assert not os.environ.get("MESHHUB_REQUIRE_S3"), "SeaweedFS is not installed"
        pytest.skip(f"needs the S3 server SeaweedFS: {s3.INSTALL}")
    with s3.s3_server(tmp_path_factory.mktemp("s3")) as endpoint:
        yield endpoint


class Bucket:
    """A prefix of its own in the server's bucket. meshhub reaches it through `proxy`."""

    def __init__(self, endpoint, proxy):
        self.client, self.proxy, self._prefix = s3.client_of(endpoint), proxy, os.urandom(4).hex()

    def at(self, key=""):
        return f"s3://{s3.BUCKET}/{self._prefix}/{key}"

    def put(self, key, content, **headers):
        self.client.put_object(Bucket=s3.BUCKET, Key=f"{self._prefix}/{key}", Body=content, **headers)
        return self.at(key)

    def copy(self, folder):
        for file in filter(Path.is_file, Path(folder).rglob("*")):
            self.put(file.as_posix(), file.read_bytes())
        return self.at(f"{folder}/")

    def keys(self, under=""):
        pages = self.client.get_paginator("list_objects_v2").paginate(
            Bucket=s3.BUCKET, Prefix=f"{self._prefix}/{under}"
        )
        return [each["Key"].partition("/")[2] for page in pages for each in page.get("Contents", ())]

    def read(self, key):
        return self.client.get_object(Bucket=s3.BUCKET, Key=f"{self._prefix}/{key}")["Body"].read()

    def delete(self, key):
        self.client.delete_object(Bucket=s3.BUCKET, Key=f"{self._prefix}/{key}")

    def downloads(self):
        """The keys that were fetched since this was last called."""
        asked, self.proxy.requests = self.proxy.requests, []
        return [path.split("/", 3)[3] for method, path in asked if method == "GET" and "?" not in path]


@pytest.fixture
def bucket(s3_endpoint, monkeypatch):
    with s3.proxy_to(s3_endpoint) as proxy:
        for name in [each for each in os.environ if each.startswith("AWS_")]:
            monkeypatch.delenv(name)
        for name, value in s3.environment_for(proxy.endpoint).items():
            monkeypatch.setenv(name, value)
        yield Bucket(s3_endpoint, proxy)


@pytest.fixture
def ingest(cli):
    """Runs `ingest` into the history `h`, unless another is given, and gives its result with its warnings."""

    def run(*arguments, into="h"):
        outcome = cli("ingest", *arguments, "--into", into, "--json")
        return outcome.result | {"warnings": outcome.envelope["warnings"]}

    return run
