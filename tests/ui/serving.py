"""The real app on a real loopback socket, in a thread, which starts sooner than a process."""

import contextlib
import dataclasses
import json
import threading
from dataclasses import dataclass
from http.client import HTTPConnection
from urllib.parse import urlencode

import uvicorn

from meshhub.common.options import Options
from meshhub.common.serving import listen
from meshhub.dataset import read_dataset
from meshhub.ui.app import build_app
from meshhub.ui.watching import Watcher
from tests.report.html.pages import parse

TOKEN = "0123456789abcdef" * 2


@dataclass
class Answer:
    status: int
    headers: object
    text: str

    @property
    def json(self):
        return json.loads(self.text)

    @property
    def page(self):
        return parse(self.text)


@dataclass
class Client:
    port: int
    token: str = TOKEN

    def send(self, target, method="GET", headers=None):
        with contextlib.closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request(method, target, headers=headers or {})
            answer = connection.getresponse()
            return Answer(answer.status, answer.headers, answer.read().decode())

    def target(self, path, **parameters):
        return f"{path}?{urlencode({'token': self.token, **parameters})}"

    def url(self, path, **parameters):
        return f"http://127.0.0.1:{self.port}{self.target(path, **parameters)}"

    def get(self, path, **parameters):
        return self.send(self.target(path, **parameters))

    def ids(self, **parameters):
        return [each["executionId"] for each in self.get("/api/records", **parameters).json["records"]]


@contextlib.contextmanager
def serving(folder, **options):
    settings = dataclasses.replace(Options(**options).settings, follows_files=True)
    watcher = Watcher(read_dataset([folder], settings, None), TOKEN)
    with contextlib.closing(watcher), listen("127.0.0.1", 0) as listener:
        port = listener.getsockname()[1]
        server = uvicorn.Server(
            uvicorn.Config(build_app(watcher, port, TOKEN), log_config=None, lifespan="off", ws="none")
        )
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield Client(port)
        finally:
            server.should_exit = True
            thread.join()
