"""The one way out to nodes and APIs: through the user's proxy, trusting what the system trusts."""

import logging
import os
import ssl
import sys
from functools import cached_property, partial

import certifi
import httpx
import truststore

from planner.http.connection_trace import AuthoritiesError, ConnectionTrace
from planner.http.pool import Pool
from planner.http.proxies import Proxy, proxy_for

# httpx logs each request's URL, which may hold an API key, and httpcore a proxy's password.
logging.getLogger("httpx").setLevel(logging.WARNING)
logging.getLogger("httpcore").setLevel(logging.WARNING)


def http_client() -> httpx.AsyncClient:
    return httpx.AsyncClient(transport=Transport(), trust_env=False)


def trusted_authorities() -> ssl.SSLContext:
    """The system's and certifi's, unless OpenSSL's usual variables name others."""
    file, folder = (os.environ.get(name) or None for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"))
    # Not create_default_context: from Python 3.13 it is stricter than many a company's authority.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if file or folder:
        try:
            context.load_verify_locations(file, folder)
        except OSError:
            raise AuthoritiesError("SSL_CERT_FILE" if file else "SSL_CERT_DIR") from None
        return context
    if sys.platform in ("darwin", "win32"):
        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    else:
        # Here the store is OpenSSL's own, which truststore would read again for each connection.
        context.load_default_certs()
    # A slim container may have no store.
    context.load_verify_locations(certifi.where())
    return context


class Transport(httpx.AsyncBaseTransport):
    """A pool for each origin, made when first used, so that no network setting stops a start."""

    def __init__(self) -> None:
        self._proxies: dict[str, Proxy | None] = {}
        self._pools: dict[str, Pool] = {}

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        origin = f"{request.url.scheme}://{request.url.netloc.decode()}"
        if origin not in self._proxies:
            self._proxies[origin] = proxy_for(request.url)
        trace: ConnectionTrace = request.extensions.setdefault("trace", ConnectionTrace())
        trace.proxy = self._proxies[origin]
        if origin not in self._pools:
            self._pools[origin] = Pool(partial(self._connection, request.url, trace.proxy))
        try:
            response = await self._pools[origin].handle_async_request(request)
        finally:
            if trace.unused_stream:
                await trace.unused_stream.aclose()
        if trace.proxy and response.status_code == httpx.codes.PROXY_AUTHENTICATION_REQUIRED:
            await response.aclose()
            raise httpx.ProxyError(str(response.status_code))
        return response

    async def aclose(self) -> None:
        for pool in list(self._pools.values()):
            await pool.aclose()

    @cached_property
    def _authorities(self) -> ssl.SSLContext:
        return trusted_authorities()

    def _connection(self, url: httpx.URL, proxy: Proxy | None) -> httpx.AsyncHTTPTransport:
        # Reading the authorities takes a while, and plain HTTP needs none.
        tls = (
            self._authorities if url.scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        )
        if proxy is None:
            return httpx.AsyncHTTPTransport(verify=tls)
        # Going direct instead would show an address that the user may mean to hide.
        if proxy.url is None:
            raise httpx.ProxyError("malformed")
        proxys_tls = self._authorities if proxy.url.scheme == "https" else None
        through = httpx.Proxy(proxy.url, ssl_context=proxys_tls)
        return httpx.AsyncHTTPTransport(verify=tls, proxy=through)
