"""Admits only requests that read, are addressed to this machine, and carry the token."""

from secrets import compare_digest

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from meshhub.report.html.rendering import security_policy

_DEFAULT_PORT = 80  # which browsers leave out of the Host header


class Guard:
    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self._app = app
        self._token = token.encode()
        endings = [f":{port}", ""] if port == _DEFAULT_PORT else [f":{port}"]
        self._hosts = {name + ending for name in ("127.0.0.1", "localhost") for ending in endings}
        self._headers = {
            "Content-Security-Policy": f"{security_policy(is_served=True)}; frame-ancestors 'none'",
            "Referrer-Policy": "no-referrer",  # every address holds the token
            "Cache-Control": "no-store",
            "X-Content-Type-Options": "nosniff",
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(self._headers)
            await send(message)

        await (self._refusal(Request(scope)) or self._app)(scope, receive, send_guarded)

    def _refusal(self, request: Request) -> Response | None:
        if request.headers.get("host", "").lower() not in self._hosts:
            return PlainTextResponse("This server answers only as 127.0.0.1 or localhost, on its own port.\n", 403)
        if request.method not in ("GET", "HEAD"):
            return PlainTextResponse("This server is read-only.\n", 405, {"Allow": "GET, HEAD"})
        if not compare_digest(request.query_params.get("token", "").encode(), self._token):
            return PlainTextResponse("The token is missing or wrong: open the address that meshhub ui printed.\n", 403)
        return None
