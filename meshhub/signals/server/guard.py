"""The checks that requests must pass, whether they come over A2A or the HTTP routes.

`Guard` checks the bearer token before any of the body is read, and then the body's size. The functions below it check
the protocol's version and the fields of a body.
"""

import hmac
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import msgspec
from a2a.utils.constants import AGENT_CARD_WELL_KNOWN_PATH
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from meshhub.common import limits
from meshhub.common.text import well_formed
from meshhub.signals.events import shown
from meshhub.signals.reading.fields import seq_of, text_of
from meshhub.signals.reading.text import schema_fault
from meshhub.signals.server import metrics

SIGNALS_PATH = "/mesh/signals"
_VERSION_1 = re.compile(r"1(\.[0-9]+){0,2}")


def answer(content: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(msgspec.json.encode(content), status, headers, media_type="application/json")


def refusal(status: int, error: str, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    return answer({"error": error, "detail": well_formed(detail)}, status, headers)


@dataclass
class Guard:
    app: ASGIApp
    token: str
    metrics: metrics.Metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, path = Request(scope, receive), scope["path"]
        if path == metrics.PATH:
            return await self.app(scope, receive, send)
        if not self._has_token(request):
            self.metrics.tally["card-refused"] += path == AGENT_CARD_WELL_KNOWN_PATH
            detail = "send the header Authorization: Bearer <token>"
            return await refusal(401, "unauthenticated", detail, {"WWW-Authenticate": "Bearer"})(scope, receive, send)
        try:
            body = await _body_within_limit(request)
        except ClientDisconnect:
            return None
        if body is None:
            self.metrics.tally["payload-too-large"] += path == SIGNALS_PATH
            detail = f"the body is past the limit of {limits.REQUEST_BODY_BYTES // limits.MIB} MiB"
            return await refusal(413, "payload-too-large", detail)(scope, receive, send)
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        return await self.app(scope, receive_again, send)

    def _has_token(self, request: Request) -> bool:
        scheme, _, offered = request.headers.get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and hmac.compare_digest(offered.strip().encode(), self.token.encode())


async def _body_within_limit(request: Request) -> bytes | None:
    if int(request.headers.get("content-length", 0)) > limits.REQUEST_BODY_BYTES:
        return None
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limits.REQUEST_BODY_BYTES:
            return None
    return bytes(body)


def version_fault(version: str) -> str | None:
    return (
        None
        if _VERSION_1.fullmatch(version)
        else f"A2A version {shown(version)} is not supported: this server speaks 1.x"
    )


def name_of(value: Any, place: str) -> str:
    name = text_of(value, place)
    if len(name) > limits.SIGNAL_NAME_LENGTH:
        raise schema_fault(f"{place} is past the limit of {limits.SIGNAL_NAME_LENGTH} characters")
    if not name.isprintable():
        raise schema_fault(f"{place} holds a character that cannot be printed")
    return name


def watermark_of(fields: dict[str, Any], key: str, place: str) -> int | None:
    return None if fields.get(key) is None else seq_of(fields[key], f"{place}.{key}")


def refuse_other_keys(fields: dict[str, Any], known: Collection[str], place: str) -> None:
    """Refuses unknown keys. Every key is optional, so a misspelt watermark would otherwise silently mean the head."""
    for key in fields:
        if key not in known:
            raise schema_fault(f"{place} has the unknown key {shown(key)}; it takes {' and '.join(known)}")
