"""The plain HTTP routes, which follow NoETL's signal-mesh. Every error is answered as `{error, detail}`."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from meshhub.common.errors import MeshhubError, UsageError
from meshhub.signals.events import Batch
from meshhub.signals.mesh import STALE_READ, Mesh
from meshhub.signals.reading.fields import object_of, parsed, seq_of, signal_of, text_of
from meshhub.signals.reading.text import schema_fault
from meshhub.signals.replay import replay
from meshhub.signals.server.guard import (
    SIGNALS_PATH,
    answer,
    name_of,
    refusal,
    refuse_other_keys,
    version_fault,
    watermark_of,
)
from meshhub.signals.server.metrics import Metrics
from meshhub.signals.store.appending import append_signals
from meshhub.signals.tasks import NO_SUCH_TASK, NOT_INTERRUPTED, TERMINAL, State, Task, Tasks

_APPEND_FAILED = "signals.append-failed"
_INCOMPATIBLE = "signals.incompatible-protocol"
_BAD_REQUEST = "hub.input-schema"
# Any other failure is the store's, not the sender's.
_STATUSES = {_APPEND_FAILED: 400, NO_SUCH_TASK: 404} | dict.fromkeys(
    (_INCOMPATIBLE, TERMINAL, NOT_INTERRUPTED, STALE_READ, "signals.overflow"), 409
)
_SENDERS_FAULTS = {
    _BAD_REQUEST: "codec",
    "signals.payload-too-large": "payload-too-large",
    "signals.conflict": "engine",
}
_NEEDS = {"input": State.INPUT_REQUIRED, "auth": State.AUTH_REQUIRED}


@dataclass
class MeshRoutes:
    mesh: Mesh
    tasks: Tasks
    metrics: Metrics
    warn: Callable[[str], None]
    _replaying: threading.Lock = field(default_factory=threading.Lock)

    def routes(self) -> list[Route]:
        return [
            self._route("POST", "/a2a/tasks", self._submit),
            self._route("POST", "/a2a/tasks/{task_id:path}/resume", self._resume),
            self._route("GET", "/a2a/tasks/{task_id:path}", lambda _, task_id: _task_json(self.tasks.get(task_id))),
            self._route("POST", SIGNALS_PATH, self._append),
            self._route("POST", "/mesh/cascade", self._cascade),
            self._route("GET", "/mesh/replay", self._replay),
        ]

    def _route(self, method: str, path: str, handle: Callable[..., Any]) -> Route:
        async def endpoint(request: Request) -> Response:
            try:
                return answer(await run_in_threadpool(handle, await request.body(), **request.path_params))
            except MeshhubError as error:
                if error.code == _BAD_REQUEST:
                    return refusal(400, "bad-request", error.message)
                if error.code not in _STATUSES:
                    self.warn(str(error))
                return refusal(_STATUSES.get(error.code, 500), error.code.partition(".")[2], error.message)

        return Route(path, endpoint, methods=[method])

    def _submit(self, body: bytes) -> dict[str, Any]:
        fields = _fields(body)
        version = fields.get("protocol_version")
        if version is not None and (fault := version_fault(text_of(version, "body.protocol_version"))):
            self.metrics.tally.update(["version"])
            raise UsageError(_INCOMPATIBLE, fault)
        task_id, sender = name_of(fields.get("id"), "body.id"), name_of(fields.get("from_agent"), "body.from_agent")
        watermark, needs = seq_of(fields.get("up_to_seq"), "body.up_to_seq"), fields.get("needs")
        if needs not in (None, *_NEEDS):
            raise schema_fault("body.needs is not input or auth")
        task = Task(task_id, task_id, sender, State.SUBMITTED, up_to_seq=watermark)
        return _task_json(self.tasks.submit(task, _NEEDS[needs] if needs else None))

    def _resume(self, body: bytes, task_id: str) -> dict[str, Any]:
        # `supplied` may be a credential, so nothing in it is logged except a new watermark.
        supplied = _fields(body).get("supplied")
        if supplied is None:
            raise schema_fault("body.supplied is missing")
        watermark = watermark_of(supplied, "up_to_seq", "body.supplied") if isinstance(supplied, dict) else None
        return _task_json(self.tasks.resume(task_id, watermark))

    def _append(self, body: bytes) -> dict[str, Any]:
        try:
            done = append_signals(self.mesh.log, [_batch(parsed(body, "body"))])
        except MeshhubError as error:
            self.metrics.tally.update([_SENDERS_FAULTS.get(error.code, "engine")])
            if error.code in _SENDERS_FAULTS:
                raise UsageError(_APPEND_FAILED, error.message) from None
            raise
        return {"seq": done.seq, "head": done.head}

    def _cascade(self, body: bytes) -> dict[str, Any]:
        fields = _fields(body)
        refuse_other_keys(fields, ["up_to_seq"], "body")
        cascade = self.mesh.cascade(watermark_of(fields, "up_to_seq", "body"))
        return _verdict_json(msgspec.to_builtins(cascade.verdict))

    def _replay(self, body: bytes) -> dict[str, Any]:
        # Replays run one at a time, because each replay of a log in memory holds a copy of it.
        with self._replaying, self.mesh.log.reader() as log:
            return {"verdict": None, **msgspec.to_builtins(replay(log))}


def _fields(body: bytes) -> dict[str, Any]:
    return object_of(parsed(body, "body"), "body") if body.strip() else {}


def _batch(sent: Any) -> Batch:
    if not isinstance(sent, list):
        return Batch([signal_of(sent, "body")], lambda _: "body")
    if not sent:
        raise schema_fault("body is an empty list")
    return Batch([signal_of(each, f"body[{index}]") for index, each in enumerate(sent)], "body[{}]".format)


def _verdict_json(verdict: dict[str, Any]) -> dict[str, Any]:
    return {
        "value": verdict["value"],
        "decision": verdict["decision"],
        "up_to_seq": verdict["watermark"],
        "events_appended": verdict["eventsAppended"],
        "degraded": verdict["degraded"],
    }


def _task_json(task: Task) -> dict[str, Any]:
    fields = {"id": task.task_id, "from_agent": task.from_agent, "to_agent": task.to_agent, "state": task.state}
    verdict = {"verdict": _verdict_json(task.answer)} if task.answer and not task.agent else {}
    return fields | {"up_to_seq": task.up_to_seq} | verdict
