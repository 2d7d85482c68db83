"""Keeps other web pages out. Any site can aim a browser at loopback, so each request is checked.

`Host` stops DNS rebinding, where a hostile name is made to resolve to 127.0.0.1. `Origin` and
the JSON content type stop a cross-site POST. The response headers stop framing and injection.
"""

import asyncio
import hmac
import math
import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from planner.config.settings import Settings
from planner.errors import WetinkError
from webapp.rate_limit import RateLimit

MCP = "/mcp"
AUTHORIZE, REGISTER, TOKEN, REVOKE = "/authorize", "/register", "/token", "/revoke"
JSON, FORM = "application/json", "application/x-www-form-urlencoded"
# What an OAuth client posts, and in which form. None of these reads a cookie.
OAUTH_BODIES = {REGISTER: JSON, TOKEN: FORM, REVOKE: FORM}
HEALTH = ("/health", "/health/live")
MOST_BODY_BYTES = 16 * 1024
MOST_MCP_BYTES = 64 * 1024
BODY_SECONDS = 30
# Callers with a key or a token may all come from the few addresses of one remote client.
KEYED_SHARE = 20
# Registering and beginning a sign-in each store a row for anyone who asks.
STORING_DIVISOR = 10
LOOPBACK_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]{1,5})?")
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)
RESPONSE_HEADERS = {
    "content-security-policy": POLICY,
    "x-frame-options": "DENY",
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
}
HTTPS_ONLY = {"strict-transport-security": "max-age=31536000"}


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._settings = settings
        scheme, _, host = (settings.public_url or "").partition("://")
        secure = scheme == "https"
        self._hosts = {host, f"{host}:443"} if secure else {host} - {""}
        self._headers = RESPONSE_HEADERS | (HTTPS_ONLY if secure else {})
        if settings.walletconnect_project_id:
            admitted = f"connect-src 'self' {settings.walletconnect_relay_url}"
            policy = POLICY.replace("connect-src 'self'", admitted)
            self._headers["content-security-policy"] = policy
        self._rate = RateLimit()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(self._headers)
            await send(message)

        headers, most = Headers(scope=scope), MOST_BODY_BYTES
        if scope["path"] == MCP:
            most = MOST_MCP_BYTES
        refusal = self._check(scope, headers)
        declared = headers.get("content-length", "")
        too_large = declared.isdecimal() and int(declared) > most
        body = b""
        try:
            if not (refusal or too_large):
                async with asyncio.timeout(BODY_SECONDS):
                    body = await _read_body(receive, most)
        except TimeoutError:
            message = f"A request must arrive within {BODY_SECONDS} s."
            refusal = refuse(408, "too_slow", message, {"connection": "close"})
        if refusal is None and (too_large or len(body) > most):
            refusal = refuse(413, "too_large", f"A request may hold {most} bytes.")
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        await (refusal or self._app)(scope, replay, send_with_headers)

    def _check(self, scope: Scope, headers: Headers) -> JSONResponse | None:
        settings, method, is_mcp = self._settings, scope["method"], scope["path"] == MCP
        # A load balancer's probe names the node by whatever address it has, and learns nothing.
        if settings.hosted and scope["path"] in HEALTH and method in ("GET", "HEAD"):
            return None
        keyed = is_mcp and self._has_key(headers)
        if settings.hosted and (too_many := self._check_rate(scope, headers, keyed=keyed)):
            return too_many
        host = headers.get("host", "").lower()
        if not (LOOPBACK_HOST.fullmatch(host) or host in self._hosts):
            where = settings.public_url or "127.0.0.1"
            return refuse(421, "wrong_host", f"Wetink answers at {where} only.")
        if is_mcp and settings.api_key and not keyed:
            message = "This server needs its API key, as a bearer token."
            return refuse(401, "unauthorized", message, {"www-authenticate": "Bearer"})
        if method in ("GET", "HEAD"):
            return None
        origin = headers.get("origin")
        own = [f"http://{host}"] if LOOPBACK_HOST.fullmatch(host) else []
        # With no referrer, some browsers blank the origin of a page's own requests.
        blanked = (origin, headers.get("sec-fetch-site")) == ("null", "same-origin")
        oauth_body = OAUTH_BODIES.get(scope["path"]) if settings.oauth else None
        # An MCP client is no browser, and names no origin.
        for_clients = is_mcp or oauth_body is not None
        is_own = blanked or origin in (*own, settings.public_url)
        if not (for_clients if origin is None else is_own):
            return refuse(403, "wrong_origin", "Only Wetink's own pages may post here.")
        content_type = headers.get("content-type", "").partition(";")[0].strip().lower()
        wanted = oauth_body or JSON
        if content_type != wanted and not (is_mcp and method != "POST"):
            return refuse(415, "wrong_content_type", f"The body must be {wanted}.")
        return None

    def _has_key(self, headers: Headers) -> bool:
        key, token = self._settings.api_key, bearer_token(headers)
        return key is not None and hmac.compare_digest(
            token.encode(), key.get_secret_value().encode()
        )

    def _check_rate(self, scope: Scope, headers: Headers, *, keyed: bool) -> JSONResponse | None:
        most, path = self._settings.rate_limit, scope["path"]
        if self._settings.oauth:
            # The token is checked later, and its account then has a limit of its own.
            keyed = path in (TOKEN, REVOKE) or (path == MCP and bool(bearer_token(headers)))
            if path in (REGISTER, AUTHORIZE):
                most = math.ceil(most / STORING_DIVISOR)
        most *= KEYED_SHARE if keyed else 1
        seconds = self._rate.delay((scope.get("client") or ("",))[0], most)
        return slow_down("address", most, seconds) if seconds else None


def bearer_token(headers: Headers) -> str:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def slow_down(caller: str, most: int, seconds: int) -> JSONResponse:
    message = f"One {caller} may make {most} requests a minute. Wait {seconds} s."
    return refuse(429, "rate_limited", message, {"retry-after": str(seconds)})


async def _read_body(receive: Receive, most: int) -> bytes:
    """Stops reading as soon as the body is over the limit."""
    body, more = b"", True
    while more and len(body) <= most:
        message = await receive()
        body += message.get("body", b"")
        more = message.get("more_body", False)
    return body


def refuse(
    status: int, code: str, message: str, headers: dict[str, str] | None = None
) -> JSONResponse:
    error = WetinkError(code, message, "Nothing was changed.")
    return JSONResponse(error.as_dict(), status, headers)
