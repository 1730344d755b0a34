"""A real S3 server on loopback, SeaweedFS, and a proxy in front of it that can be slow or fail. Tests use both too."""

import contextlib
import http.client
import json
import os
import shutil
import socket
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Literal

BUCKET, REGION = "mesh", "eu-west-1"
KEY_ID, SECRET = "made-up-key", "made-up-secret-0123456789"
INSTALL = "micromamba create -p .artifacts/seaweedfs -c conda-forge seaweedfs"
_PATIENCE_S = 90

# What the proxy does with a request in place of passing it on: answer 500 or 507, break off half way through the body,
# or pass it on and then answer 500.
Mishap = Literal["fail", "full", "cut", "lose the answer"]


def weed_program() -> str | None:
    own = Path(__file__).parents[1] / ".artifacts" / "seaweedfs" / "bin"
    return shutil.which("weed", path=f"{own}{os.pathsep}{os.environ.get('PATH', '')}")


def environment_for(endpoint: str) -> dict[str, str]:
    """All that a client needs, so that it asks no metadata address and no real cloud."""
    return {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_REGION": REGION,
        "AWS_ACCESS_KEY_ID": KEY_ID,
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_EC2_METADATA_SERVICE_ENDPOINT": endpoint,
        "NO_PROXY": "127.0.0.1",
    }


def client_of(endpoint: str) -> Any:
    """AWS's own client, so that what meshhub reads was not written by its own library."""
    import botocore.config
    import botocore.session

    config = botocore.config.Config(
        request_checksum_calculation="when_required", retries={"max_attempts": 0}, proxies={}
    )
    credentials = {"aws_access_key_id": KEY_ID, "aws_secret_access_key": SECRET}
    return botocore.session.Session().create_client("s3", REGION, endpoint_url=endpoint, config=config, **credentials)


@contextlib.contextmanager
def s3_server(folder: Path) -> Iterator[str]:
    """The endpoint of a server that has one empty bucket."""
    identity = {"name": "test", "credentials": [{"accessKey": KEY_ID, "secretKey": SECRET}], "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    names = [f"{part}.port{suffix}" for part in ("master", "volume", "filer", "s3") for suffix in ("", ".grpc")]
    ports = dict(zip(names, _free_ports(len(names)), strict=True))
    command = [weed_program() or "weed", "server", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3"]
    command += [f"-{name}={port}" for name, port in ports.items()]
    command += ["-s3.port.iceberg=0", f"-s3.config={folder / 's3.json'}", "-master.telemetry=false"]
    command += ["-volume.max=100", "-master.volumeSizeLimitMB=1000", "-volume.minFreeSpace=0", "-master.raftHashicorp"]
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"
    with (folder / "log").open("wb") as log, subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as server:
        try:
            _make_bucket(client_of(endpoint), server)
            yield endpoint
        finally:
            server.kill()


def _free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


def _make_bucket(client: Any, server: "subprocess.Popen[bytes]") -> None:
    from botocore.exceptions import BotoCoreError, ClientError

    deadline = time.monotonic() + _PATIENCE_S
    while server.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(BotoCoreError, ClientError):
            if not client.list_buckets().get("Buckets"):
                client.create_bucket(Bucket=BUCKET, CreateBucketConfiguration={"LocationConstraint": REGION})
            client.put_object(Bucket=BUCKET, Key="ready", Body=b"ready")
            return
        time.sleep(0.2)
    raise RuntimeError("SeaweedFS did not start: see the log in its folder")


class Proxy(ThreadingHTTPServer):
    """Notes each request's method and path in `requests`. `mishap` is asked of each what is to go wrong."""

    request_queue_size = 256

    def __init__(self, target: str) -> None:
        super().__init__(("127.0.0.1", 0), _Forwarding)
        self.target, self.endpoint = target.removeprefix("http://"), f"http://127.0.0.1:{self.server_port}"
        self.delay_s = 0.0
        self.mishap: Callable[[str, str], Mishap | None] = lambda method, path: None
        self.requests: list[tuple[str, str]] = []

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Clients are killed in the middle of requests on purpose."""


@contextlib.contextmanager
def proxy_to(endpoint: str) -> Iterator[Proxy]:
    with Proxy(endpoint) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()


class _Forwarding(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Proxy

    def setup(self) -> None:
        super().setup()
        self._onward = http.client.HTTPConnection(self.server.target)

    def finish(self) -> None:
        self._onward.close()
        super().finish()

    def _forward(self) -> None:
        sent = self.rfile.read(size := int(self.headers.get("Content-Length", 0)))
        if len(sent) < size:
            self.close_connection = True
            return
        self.server.requests.append((self.command, self.path))
        mishap = self.server.mishap(self.command, self.path)
        time.sleep(self.server.delay_s)
        if mishap in ("fail", "full"):
            self._answer(500 if mishap == "fail" else 507, [], b"")
            return
        self._onward.request(self.command, self.path, sent or None, dict(self.headers))  # its Host too, which is signed
        answer = self._onward.getresponse()
        body = answer.read()
        if mishap == "lose the answer":
            self._answer(500, [], b"")
        else:
            self._answer(answer.status, answer.getheaders(), body, is_cut=mishap == "cut")

    def _answer(self, status: int, headers: list[tuple[str, str]], body: bytes, *, is_cut: bool = False) -> None:
        self.send_response_only(status)
        own = {name: value for name, value in headers if name.lower() != "transfer-encoding"}
        for name, value in ({"Content-Length": str(len(body))} | own).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if is_cut else body)
        self.close_connection = is_cut

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = _forward

    def log_message(self, format: str, *args: Any) -> None:
        """It says nothing."""
