"""Keeps the gallery from other sites and other machines. Every request passes through here."""

import hmac
import ipaddress
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from reid_sdk.web import entrance

MAX_UPLOAD_BYTES = 30_000_000
_TOO_LARGE = f"The upload is larger than the limit of {MAX_UPLOAD_BYTES // 10**6} MB."
_NO_TOKEN = "A token is needed: open the link that the server printed, or send 'Authorization: Bearer TOKEN'."
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",  # a forgotten person must not live on in the browser's cache
}


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def is_loopback(host: str) -> bool:
    return host == "localhost" or bool((address := _address(host)) and address.is_loopback)


class Guard:
    def __init__(self, app: ASGIApp, token: str | None, hosts: Collection[str]) -> None:
        self.app, self.token, self.hosts = app, token, {host.lower() for host in hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        received = 0

        async def limited() -> Message:
            nonlocal received
            message = await receive()
            if (received := received + len(message.get("body", b""))) > MAX_UPLOAD_BYTES:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._interception(Request(scope)) or self.app)(scope, limited, with_headers)

    def _interception(self, request: Request) -> Response | None:
        headers = request.headers
        if not self._is_ours(headers.get("host", "")):
            return _refusal(400, "This host name is not allowed. Start the server with --allow-host to use it.")
        is_for_page = request.method == "GET" and request.url.path == "/"
        if self.token and is_for_page and self._is_token(request.query_params.get("token")):
            response = entrance.onward(request)
            response.set_cookie(_cookie_name(request), self.token, httponly=True, samesite="strict")
            return response
        origin = headers.get("origin")
        if headers.get("sec-fetch-site", "none") not in ("none", "same-origin") or (
            origin and origin.partition("://")[2] != headers["host"]
        ):
            # A link to the page may be followed from anywhere, since opening it changes nothing.
            is_link = is_for_page and headers.get("sec-fetch-dest") == "document"
            return entrance.onward(request) if is_link else _refusal(403, "Requests from other sites are refused.")
        if self.token and not (
            self._is_token(request.cookies.get(_cookie_name(request)))
            or self._is_token(headers.get("authorization", "").removeprefix("Bearer "))
        ):
            return entrance.token_form(request) if is_for_page else _refusal(401, _NO_TOKEN)
        length = headers.get("content-length", "0")
        return _refusal(413, _TOO_LARGE) if not length.isdecimal() or int(length[:20]) > MAX_UPLOAD_BYTES else None

    def _is_ours(self, header: str) -> bool:
        """A name that someone else controls could be pointed at this machine; an address cannot."""
        try:
            host = "" if "@" in header else urlsplit(f"//{header}").hostname or ""
        except ValueError:
            return False
        return is_loopback(host) or host in self.hosts or bool(self.token and _address(host))

    def _is_token(self, given: str | None) -> bool:
        return hmac.compare_digest((given or "").encode(errors="replace"), (self.token or "").encode())


def _cookie_name(request: Request) -> str:
    """Browsers share a host's cookies among its ports, and each server has its own token."""
    return f"reid_sdk_token_{request.url.port or ''}"


def _refusal(status: int, message: str) -> Response:
    return JSONResponse({"detail": message}, status)
