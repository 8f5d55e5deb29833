"""What every request passes before it reaches a route, and the headers that every reply gets."""

import codecs
import json
from collections import Counter
from collections.abc import Collection
from typing import Any

import pydantic_core
from fastapi import HTTPException, Request
from starlette.datastructures import MutableHeaders
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from morpork._server.errors import log_failure, problem
from morpork.common import InputError, check_nesting, quoted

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
    """`hosts` are the names by which the server may be called, as in a URL, or None for any."""

    def __init__(self, app: ASGIApp, hosts: Collection[str] | None) -> None:
        self._app = app
        self._host_filter = TrustedHostMiddleware(
            _let_in, ["*"] if hosts is None else [*hosts], www_redirect=False
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        if scope["method"] == "HEAD":  # FastAPI has no such routes. The server leaves the body out
            scope = {**scope, "method": "GET"}
        if scope["path"].endswith("/"):
            scope = {**scope, "path": scope["path"].rstrip("/") or "/"}
        request = Request(scope, receive)
        try:
            await self._check_host(request)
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

    async def _check_host(self, request: Request) -> None:
        """Another site can point its own name at 127.0.0.1, but a browser then sends that name."""

        async def refuse_in_json(_: Message) -> None:
            host = quoted(request.headers.get("host", ""))
            raise HTTPException(
                400, f"this server does not answer to the host {host}; name it with --allow-origin"
            )

        await self._host_filter(request.scope, request.receive, refuse_in_json)


async def _let_in(scope: Scope, receive: Receive, send: Send) -> None:
    """Sends nothing, so all that the host filter sends is its own refusal."""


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
        check_nesting(json.loads(body, parse_int=float, object_pairs_hook=_checked_object), "the body")
        pydantic_core.from_json(body, allow_inf_nan=False)  # refuses NaN, UTF-16 and lone surrogates too
    except (RecursionError, InputError):
        raise HTTPException(400, f"the body is nested more than {MAX_NESTING} deep") from None
    except ValueError as error:
        raise HTTPException(400, f"the body is not JSON in UTF-8: {error}") from None


def _checked_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(pairs) > MAX_KEYS:
        raise HTTPException(400, f"an object may have at most {MAX_KEYS} keys")
    if len(table := dict(pairs)) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise HTTPException(400, f"the body gives the key {quoted(key)} twice")
    return table
