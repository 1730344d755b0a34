"""Tells a record's execution as the spans that an instrumented service would have sent."""

from datetime import datetime
from typing import Any

from benchmarks.generate.draws import digest
from benchmarks.generate.spend import Json
from benchmarks.traces import dialects
from benchmarks.traces.dialects import Attributes, Dialect, Exchange

HTTP_SCOPE = "made-up.http"
_INTERNAL, _SERVER, _CLIENT = 1, 2, 3
_LOCAL_PARENT, _REMOTE_PARENT = 0x101, 0x301

Times = tuple[int, int]


def boxed(attributes: Attributes) -> list[Json]:
    return [{"key": key, "value": _box(value)} for key, value in attributes.items()]


def _box(value: Any) -> Json:
    if isinstance(value, str):
        return {"stringValue": value}
    if isinstance(value, bool):
        return {"boolValue": value}
    return {"intValue": str(value)} if isinstance(value, int) else {"doubleValue": value}


class Telling:
    """`spans` holds each span with the name of its scope. `called` are the keys of calls that left the service."""

    def __init__(self, record: Json, trace_id: str, called: set[str], dialect: Dialect, prompt_repeats: int) -> None:
        self._record, self._trace_id, self._called = record, trace_id, called
        self._dialect, self._prompt_repeats = dialect, prompt_repeats
        self.spans: list[tuple[str, Json]] = []
        route = f"/{record['workflow']['name']}"
        served = _http(record, **{"http.route": route, "gen_ai.workflow.name": record["workflow"]["name"]})
        if origin := record.get("origin"):
            parent = _span_id(origin["step"]["idempotencyKey"] + " sent")
        else:
            parent = None
            served |= {"tenant.id": record["tenantId"], "session.id": record["threadId"]}
        self._root = self._add(f"POST {route}", parent, _times(record), served, kind=_SERVER, failed="error" in record)
        for step in record["steps"]:
            if step["step"]["component"]["kind"] in ("agent", "router"):
                self._tell_agent(step)

    def _tell_agent(self, step: Json) -> None:
        name, (start, end) = step["step"]["nodeId"], _times(step)
        lines = [line for line in step["spend"]["trace"] if line["costSource"] != "tool"]
        calls = [call for call in self._record["toolCalls"] if call["step"]["nodeId"] == name]
        attributes = dialects.agent_attributes(self._dialect, name, lines)
        agent = self._add(f"invoke_agent {name}", self._root, (start, end), attributes, step.get("error"))
        tools = [call["step"]["component"]["name"] for call in calls]
        first = Exchange(lines[0], step["inputHash"], step.get("decision", ""), tools, self._prompt_repeats)
        self._tell_model_call(agent, (start, _times(calls[0])[0] if calls else end), first)
        for tool, call in zip(tools, calls, strict=True):
            # A tool whose call to another application failed hands the agent the error, if the agent gets over it.
            is_fatal = call is calls[-1] and "error" in step
            is_local = call["status"] == "failed" and "remote" not in call
            error = call.get("error") if is_fatal or is_local else None
            attributes = dialects.tool_attributes(self._dialect, tool, call)
            span = self._add(f"execute_tool {tool}", agent, _times(call), attributes, error)
            if (key := call["step"]["idempotencyKey"]) in self._called:
                self._add("POST", span, _times(call), _http(call), call.get("error"), kind=_CLIENT, key=f"{key} sent")
        for line in lines[1:]:
            second = first._replace(line=line, question=f"{first.question} {calls[-1].get('output')}", tools=[])
            self._tell_model_call(agent, (_times(calls[-1])[1], end), second)

    def _tell_model_call(self, parent: str, times: Times, exchange: Exchange) -> None:
        dialect, name = self._dialect, f"chat {exchange.line['model']}"
        attributes = dialects.model_attributes(exchange, is_open_inference=dialect.is_open_inference)
        if dialect.wraps_calls:  # only the wrapper knows the cost
            parent = self._add(name, parent, times, attributes)
            attributes = {key: value for key, value in attributes.items() if key != "operation.cost"}
        self._add(name, parent, times, attributes)
        if dialect.twin_scope:
            again = dialects.model_attributes(exchange, is_open_inference=False)
            self._add(name, self._root, times, again, scope=dialect.twin_scope)

    def _add(
        self,
        name: str,
        parent: str | None,
        times: Times,
        attributes: Attributes,
        error: Json | None = None,
        *,
        kind: int = _INTERNAL,
        failed: bool = False,
        key: str | None = None,
        scope: str | None = None,
    ) -> str:
        span_id = _span_id(key or f"{self._record['executionId']} {len(self.spans)}")
        while error and "cause" in error:
            error = error["cause"]
        span = {
            "traceId": self._trace_id,
            "spanId": span_id,
            **({"parentSpanId": parent} if parent else {}),
            "flags": _REMOTE_PARENT if parent and kind == _SERVER else _LOCAL_PARENT,
            "name": name,
            "kind": kind,
            "startTimeUnixNano": str(times[0]),
            "endTimeUnixNano": str(times[1]),
            "attributes": boxed(attributes | ({"error.type": error["code"]} if error else {})),
            "status": {"code": 2, "message": error["message"]} if error else {"code": 2} if failed else {},
        }
        self.spans.append((scope or (self._dialect.scope if kind == _INTERNAL else HTTP_SCOPE), span))
        return span_id


def _http(part: Json, **more: str) -> Attributes:
    status = 500 if "error" in part else 200
    return {"http.request.method": "POST", "url.scheme": "http", "http.response.status_code": status, **more}


def _span_id(key: str) -> str:
    return digest(key)[:16]


def _times(part: Json) -> Times:
    start, end = (round(datetime.fromisoformat(part[key]).timestamp() * 1000) for key in ("startedAt", "endedAt"))
    return start * 10**6, end * 10**6
