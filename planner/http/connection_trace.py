"""How far a request's connection got, so that a proxy or TLS failure is named as what it is."""

import re
import ssl
from dataclasses import dataclass
from typing import Any

import httpx
import socksio

from planner.http.proxies import SPELLING, Proxy
from planner.text import clean

# What a request may raise. httpx lets the last two through as they are.
REQUEST_ERRORS = (httpx.HTTPError, ssl.SSLError, socksio.ProtocolError)
# OpenSSL's codes for a certificate that is not valid yet, and for one that has expired.
OUT_OF_DATE = (9, 10)
# In httpcore's words for an HTTP proxy's refusal, and for a SOCKS proxy's.
WANTS_LOGIN = re.compile(r"^40[17]|password|no acceptable methods", re.IGNORECASE)
TRUST = (
    "If this network inspects TLS, add its certificate authority to the system's trust store, or "
    "name its file in SSL_CERT_FILE, and restart Wetink. Otherwise check the URL."
)


@dataclass(frozen=True)
class Obstacle:
    # It completes a sentence that begins with the URL's host.
    words: str
    remedy: str


class AuthoritiesError(httpx.TransportError):
    """The certificate authorities that the user named could not be read."""


class ConnectionTrace:
    """One request's `trace` extension, to which httpcore reports each step."""

    def __init__(self) -> None:
        self.proxy: Proxy | None = None
        # A socket that was opened for this request, until the request is sent on it.
        self.unused_stream: Any = None
        self._step = ""

    async def __call__(self, event: str, info: dict[str, Any]) -> None:
        if event.endswith("connect_tcp.started"):
            self._step = "connect"
        elif event.endswith("connect_tcp.complete"):
            self.unused_stream, self._step = info["return_value"], "tunnel"
        elif event.endswith("start_tls.started"):
            is_proxys = self.proxy and event.startswith("connection.")
            self._step = "proxy tls" if is_proxys else "tls"
        elif event.endswith("send_request_headers.started"):
            if info["request"].method == b"CONNECT":
                self._step = "tunnel"
            else:
                self.unused_stream, self._step = None, "sent"

    def obstacle(self, error: Exception) -> Obstacle | None:
        """None when the fault is the server's own, as far as anyone can tell."""
        if isinstance(error, AuthoritiesError):
            words = f"was not asked, since the TLS certificates in {error} cannot be read"
            return Obstacle(words, f"Correct {error} or unset it, and restart Wetink.")
        if self.proxy and (found := self._at_proxy(self.proxy, error)):
            return found
        if self._step == "tls" and not isinstance(error, TimeoutError):
            return _at_tls("failed the TLS handshake", error)
        if _tls_cause(error):
            return _at_tls("broke off the TLS connection", error)
        return None

    def _at_proxy(self, proxy: Proxy, error: Exception) -> Obstacle | None:
        opening = f"was not reached, since the proxy in {proxy.source}"
        remedy = (
            f"Check that proxy and its address in {proxy.source}, or list the host in NO_PROXY. "
            "Wetink reads both when it starts."
        )
        if proxy.url is None:
            spell = f"Write {proxy.source} as {SPELLING}, and restart Wetink."
            return Obstacle(f"{opening} is not a URL that Wetink can use", spell)
        if isinstance(error, httpx.ProxyError):
            if WANTS_LOGIN.search(str(error)):
                login = f"Put user:password@ before the host in {proxy.source}, and restart Wetink."
                return Obstacle(f"{opening} wants a valid user name and password", login)
            said = clean(str(error), 80).rstrip(".")
            allow = (
                "Check that the host is up and that the proxy allows it, or list it in NO_PROXY."
            )
            return Obstacle(f"{opening} did not connect to it ({said})", allow)
        if self._step not in ("connect", "proxy tls", "tunnel"):
            return None
        if isinstance(error, TimeoutError):
            return Obstacle(f"{opening} timed out", remedy)
        if self._step == "proxy tls":
            return _at_tls(f"{opening} failed the TLS handshake", error)
        if self._step == "connect":
            return Obstacle(f"{opening} takes no connection", remedy)
        return Obstacle(f"{opening} does not speak {proxy.url.scheme.upper()}", remedy)


def _at_tls(words: str, error: Exception) -> Obstacle:
    cause = _tls_cause(error)
    if isinstance(cause, ssl.SSLCertVerificationError):
        reason = clean(getattr(cause, "verify_message", None) or str(cause), 100).rstrip(".")
        is_dated = getattr(cause, "verify_code", None) in OUT_OF_DATE
        remedy = "Check this computer's clock. If it is right, use another URL."
        return Obstacle(
            f"{words}: its certificate is not trusted ({reason})", remedy if is_dated else TRUST
        )
    reason = getattr(cause, "reason", None) or "the connection was closed"
    return Obstacle(
        f"{words} ({reason.lower().replace('_', ' ')})",
        "Try again. If it lasts, check that the address speaks HTTPS and no firewall blocks it.",
    )


def _tls_cause(error: Exception) -> ssl.SSLError | None:
    # httpx's error comes from httpcore's, which holds the first one as its argument.
    wrapped = error.__cause__.args if error.__cause__ else ()
    return next((it for it in (error, *wrapped) if isinstance(it, ssl.SSLError)), None)
