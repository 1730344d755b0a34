"""Serves the tasks over A2A 1.0. The SDK's server speaks JSON-RPC, and the handler here implements each method."""

import uuid
from collections.abc import AsyncGenerator, Callable
from dataclasses import dataclass
from typing import Any, NoReturn, TypeVar, cast

from a2a import types
from a2a.helpers import new_data_artifact
from a2a.server.context import ServerCallContext
from a2a.server.jsonrpc_models import JSONParseError
from a2a.server.request_handlers import RequestHandler, build_error_response, validate_request_params
from a2a.server.routes import DefaultServerCallContextBuilder, create_jsonrpc_routes
from a2a.utils import constants, errors
from a2a.utils.task import validate_history_length, validate_page_size
from google.protobuf.json_format import MessageToDict, SerializeToJsonError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from meshhub.common.errors import MeshhubError
from meshhub.signals.events import canonical_json
from meshhub.signals.reading.fields import object_of
from meshhub.signals.reading.text import schema_fault
from meshhub.signals.server.guard import answer, name_of, refuse_other_keys, version_fault, watermark_of
from meshhub.signals.server.metrics import Metrics
from meshhub.signals.tasks import NO_SUCH_TASK, NOT_INTERRUPTED, TERMINAL, State, Task, Tasks

_Result = TypeVar("_Result")
_SENDER = "a2a-client"
_STATES = {types.TaskState.Value(f"TASK_STATE_{state.name}"): state for state in State}


@dataclass
class VersionCheck(DefaultServerCallContextBuilder):
    """Refuses and counts requests in another major version. The SDK would refuse them too, but not count them."""

    metrics: Metrics

    def build(self, request: Request) -> ServerCallContext:
        version = request.headers.get(constants.VERSION_HEADER)
        if fault := version_fault(version or constants.PROTOCOL_VERSION_0_3):
            self.metrics.tally.update(["version"])
            advice = "" if version else f", and a request with no {constants.VERSION_HEADER} header counts as 0.3"
            raise errors.VersionNotSupportedError(fault + advice)
        return super().build(request)


@dataclass
class Handler(RequestHandler):
    """Implements A2A's methods. A task runs within one transaction, so the SDK's queues and stores are not needed."""

    tasks: Tasks
    warn: Callable[[str], None]

    @validate_request_params
    async def on_message_send(self, params: types.SendMessageRequest, context: ServerCallContext) -> types.Task:
        validate_history_length(params.configuration)
        if params.configuration.HasField("task_push_notification_config"):
            raise errors.PushNotificationNotSupportedError
        return _on_the_wire(await self._call(lambda: self._send(params.message)))

    @validate_request_params
    async def on_get_task(self, params: types.GetTaskRequest, context: ServerCallContext) -> types.Task:
        validate_history_length(params)
        return _on_the_wire(await self._call(lambda: self.tasks.get(params.id)))

    @validate_request_params
    async def on_cancel_task(self, params: types.CancelTaskRequest, context: ServerCallContext) -> types.Task:
        return _on_the_wire(await self._call(lambda: self.tasks.cancel(params.id), errors.TaskNotCancelableError))

    async def on_list_tasks(
        self, params: types.ListTasksRequest, context: ServerCallContext
    ) -> types.ListTasksResponse:
        size = params.page_size if params.HasField("page_size") else constants.DEFAULT_LIST_TASKS_PAGE_SIZE
        validate_page_size(size)
        validate_history_length(params)
        if params.HasField("status_timestamp_after"):
            raise errors.InvalidParamsError("statusTimestampAfter cannot be used: the log has no clock")
        token = params.page_token
        if token and not (token.isascii() and token.isdigit() and len(token) < 19):
            raise errors.InvalidParamsError("pageToken is not one that this server gave")
        state = _STATES.get(params.status)
        page = await self._call(lambda: self.tasks.page(size, int(token or 0), state, params.context_id or None))
        return types.ListTasksResponse(
            tasks=map(_on_the_wire, page.tasks),
            next_page_token=str(page.next_before or ""),
            page_size=size,
            total_size=page.total,
        )

    async def _no_push_notifications(self, params: Any, context: ServerCallContext) -> NoReturn:
        raise errors.PushNotificationNotSupportedError

    def _no_streaming(self, params: Any, context: ServerCallContext) -> AsyncGenerator[Any]:
        raise errors.UnsupportedOperationError("this agent does not stream: use SendMessage and GetTask")

    async def on_get_extended_agent_card(self, params: Any, context: ServerCallContext) -> NoReturn:
        raise errors.UnsupportedOperationError("this agent has no extended card")

    on_create_task_push_notification_config = on_get_task_push_notification_config = _no_push_notifications
    on_list_task_push_notification_configs = on_delete_task_push_notification_config = _no_push_notifications
    on_message_send_stream = on_subscribe_to_task = _no_streaming

    def _send(self, message: types.Message) -> Task:
        message_id = name_of(message.message_id, "message.messageId")
        watermark, agent = _asked(message)
        if message.task_id:
            if message.context_id not in ("", self.tasks.get(message.task_id).context_id):
                raise schema_fault("message.contextId is not that of the task")
            return self.tasks.resume(message.task_id, watermark, agent, message_id)
        # The id follows from the message, so the same message finds the same task, also after a restart.
        task_id = str(uuid.uuid5(uuid.NAMESPACE_OID, canonical_json([message.context_id, message_id])))
        context_id = name_of(message.context_id or task_id, "message.contextId")
        task = Task(
            task_id, context_id, _SENDER, State.SUBMITTED, up_to_seq=watermark, agent=agent, message_id=message_id
        )
        return self.tasks.submit(task)

    async def _call(
        self, work: Callable[[], _Result], if_terminal: type[errors.A2AError] = errors.UnsupportedOperationError
    ) -> _Result:
        try:
            return await run_in_threadpool(work)
        except MeshhubError as error:
            senders_faults: dict[str, type[errors.A2AError]] = {
                "hub.input-schema": errors.InvalidParamsError,
                NO_SUCH_TASK: errors.TaskNotFoundError,
                NOT_INTERRUPTED: errors.UnsupportedOperationError,
                TERMINAL: if_terminal,
            }
            if error.code not in senders_faults:
                self.warn(str(error))
            raise senders_faults.get(error.code, errors.InternalError)(error.message) from None


def rpc_route(tasks: Tasks, metrics: Metrics, warn: Callable[[str], None]) -> Route:
    (route,) = create_jsonrpc_routes(Handler(tasks, warn), "/", VersionCheck(metrics))

    async def endpoint(request: Request) -> Response:
        if not _may_be_json(request.headers.get("content-type", "")):
            refused = errors.ContentTypeNotSupportedError("send the request with Content-Type: application/json")
            return answer(build_error_response(None, refused))
        # The SDK reports some unparsable bodies as its own fault, and fails when it quotes half a surrogate pair.
        try:
            await request.json()
            return cast(Response, await route.endpoint(request))
        except (ValueError, RecursionError):
            return answer(build_error_response(None, JSONParseError()))

    return Route("/", endpoint, methods=["POST"])


def _may_be_json(content_type: str) -> bool:
    """Whether to read a body as JSON. The form type counts, because `curl -d` and urllib send it by default."""
    media_type = content_type.partition(";")[0].strip().lower()
    return media_type in ("", "application/x-www-form-urlencoded") or media_type.endswith(
        ("/json", "+json", "/json-rpc")
    )


def _asked(message: types.Message) -> tuple[int | None, str | None]:
    """The watermark and the agent that the data parts name. Text is never interpreted."""
    watermark = agent = None
    for index, part in enumerate(message.parts):
        if part.HasField("raw") or part.HasField("url"):
            raise errors.ContentTypeNotSupportedError(f"message.parts[{index}] is a file: send data or text")
        if part.HasField("data"):
            place = f"message.parts[{index}].data"
            try:
                fields = object_of(MessageToDict(part.data), place)
            except (ValueError, SerializeToJsonError):
                raise schema_fault(f"{place} holds a number that is not finite") from None
            refuse_other_keys(fields, ["upToSeq", "agent"], place)
            if fields.get("upToSeq") is not None:
                watermark = watermark_of(fields, "upToSeq", place)
            if fields.get("agent") is not None:
                agent = name_of(fields["agent"], f"{place}.agent")
    return watermark, agent


def _on_the_wire(task: Task) -> types.Task:
    status = types.TaskStatus(state=f"TASK_STATE_{task.state.name}")
    sent = types.Task(id=task.task_id, context_id=task.context_id, status=status)
    if task.reason:
        said = sent.status.message
        said.message_id = str(uuid.uuid5(uuid.NAMESPACE_OID, canonical_json([task.task_id, task.reason])))
        said.task_id, said.context_id, said.role = task.task_id, task.context_id, types.Role.ROLE_AGENT
        said.parts.add(text=task.reason)
    if task.answer:
        name = "aggregate" if task.agent else "verdict"
        sent.artifacts.append(new_data_artifact(name, task.answer, media_type="application/json", artifact_id=name))
    return sent
