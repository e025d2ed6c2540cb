"""Keeps other sites and strangers away from the server, and bounds what a request may carry."""

import ipaddress
import json
import re
import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from engine._support.paths import data_home

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([^:/\[\]]+))(?::[0-9]+)?")
_RESPONSE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",  # Or a browser would mix the modules of two releases.
}


def json_response(content: object, status: int = 200) -> Response:
    """In ASCII, which can carry even the broken Unicode of a bad request."""
    return Response(json.dumps(content), status, media_type="application/json")


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name.lower() == "localhost"


def network_key() -> str:
    """It outlives the server, so that a phone's bookmark and its unsent changes still work after a restart."""
    path = data_home() / "board.key"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(0o600)
    if not re.fullmatch(rb"[\w-]{16,}", path.read_bytes().strip()):
        path.write_text(secrets.token_urlsafe(16), encoding="ascii")
    return path.read_text(encoding="ascii").strip()


class Guard:
    """Refuses foreign Host headers, which DNS rebinding sends, and foreign Origin headers, which other sites send.

    With a key, it shows nothing but the page's own files to a request that lacks it.
    """

    def __init__(self, app: ASGIApp, host: str, key: str | None) -> None:
        self._app, self._host, self._key = app, host.lower(), key

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_RESPONSE_HEADERS)
            await send(message)

        refusal = self._refusal(scope["method"], Headers(scope=scope)) if scope["type"] == "http" else None
        app = json_response({"error": refusal}, 403) if refusal else self._app
        await app(scope, receive, send_with_headers)

    def _refusal(self, method: str, headers: Headers) -> str | None:
        host = headers.get("host", "").lower()
        match = _HOST.fullmatch(host)
        if not match or not self._is_own(match[1] or match[2]):
            return "the Host header does not name this server"
        if headers.get("origin", f"http://{host}").lower() != f"http://{host}":
            return "the Origin header names another site"
        given = headers.get("crownhead-key", "").encode()
        if self._key and method not in ("GET", "HEAD") and not secrets.compare_digest(given, self._key.encode()):
            return "this address lacks the key: open the whole address that crownhead serve printed"
        return None

    def _is_own(self, name: str) -> bool:
        # A server opened to the network is reached by any of the machine's addresses, and no address can be rebound.
        return is_loopback(name) or name == self._host or (not is_loopback(self._host) and _address(name) is not None)


async def read_body(request: Request, limit: int) -> bytes:
    """The body, refused as soon as it is known to pass `limit` bytes."""
    too_large = HTTPException(413, f"the request is larger than the limit of {limit >> 10:,} KB")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise too_large
    return bytes(body)
