"""What every request passes before it reaches a route, and the headers that every reply gets."""

import codecs
from collections.abc import Collection
from typing import Any

import pydantic_core
from fastapi import HTTPException, Request
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from morpork._server.errors import log_failure, problem
from morpork.envs._core.inputs import quoted

# A board-game view is under 6 kB, and a narrative one with the default scenario under 20 kB.
MAX_BODY_BYTES = 256_000
MAX_NESTING = 16
MAX_KEYS = 200

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; object-src 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


class Guard:
    """`hosts` are the names by which the server may be called, or None for any."""

    def __init__(self, app: ASGIApp, hosts: Collection[str] | None) -> None:
        self._app = app
        self._hosts = hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        request = Request(scope, receive)
        try:
            self._check_host(request)
            body = await _read_body(request)
            if body:
                _check_json(request, body)
            unread: list[Message] = [{"type": "http.request", "body": body}]
            await self._app(scope, receive_again, send_with_headers)
        except ClientDisconnect:
            pass
        except HTTPException as refusal:
            await problem(refusal.status_code, refusal.detail)(scope, receive, send_with_headers)
        except Exception as error:
            log_failure("a request", error)
            await problem(500, "the server failed; its log says where")(scope, receive, send_with_headers)

    def _check_host(self, request: Request) -> None:
        """Another site can point its own name at 127.0.0.1, but a browser then sends that name."""
        host = request.headers.get("host", "").lower()
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if self._hosts is not None and name not in self._hosts:
            raise HTTPException(
                400, f"this server does not answer to the host {quoted(name)}; name it with --allow-origin"
            )


async def _read_body(request: Request) -> bytes:
    too_large = HTTPException(413, f"a body may have at most {MAX_BODY_BYTES:,} bytes")
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():  # a chunked body declares no length
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise too_large
    return bytes(body).removeprefix(codecs.BOM_UTF8)


def _check_json(request: Request, body: bytes) -> None:
    # A page of another origin may post any other type without asking first.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, "send the body as JSON, with the header Content-Type: application/json")
    try:
        # Stricter than the parser that FastAPI uses, which takes NaN and lone surrogates.
        data = pydantic_core.from_json(body, allow_inf_nan=False)
    except ValueError as error:
        if "recursion limit" in str(error):
            raise _too_deep() from None
        raise HTTPException(400, f"the body is not JSON in UTF-8: {error}") from None
    _check_shape(data, MAX_NESTING)


def _too_deep() -> HTTPException:
    return HTTPException(400, f"the body is nested more than {MAX_NESTING} deep")


def _check_shape(data: Any, levels_left: int) -> None:
    if isinstance(data, dict):
        if len(data) > MAX_KEYS:
            raise HTTPException(400, f"an object may have at most {MAX_KEYS} keys")
        data = data.values()
    elif not isinstance(data, list):
        return
    if levels_left == 0:
        raise _too_deep()
    for item in data:
        _check_shape(item, levels_left - 1)
