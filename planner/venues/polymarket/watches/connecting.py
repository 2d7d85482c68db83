"""Opening a websocket by the same proxy and certificates as any other request."""

from typing import Any

import httpx
from websockets.asyncio.client import connect

from planner.http.proxies import proxy_for
from planner.http.services import MOST_REPLY_BYTES, SERVICE_SECONDS
from planner.http.transport import trusted_authorities


class _Unredirected(connect):
    def process_redirect(self, exc: Exception) -> Exception:
        """Only the config names a host."""
        return exc


def open_socket(address: str) -> connect:
    """`address` is spelt with http or https, like every service's."""
    url = httpx.URL(address)
    options: dict[str, Any] = {"proxy": None}
    if url.scheme == "https":
        options["ssl"] = trusted_authorities()
    if proxy := proxy_for(url):
        # Going direct instead would show an address that the user may mean to hide.
        if proxy.url is None:
            raise ConnectionError(f"The proxy in {proxy.source} is malformed.")
        options["proxy"] = str(proxy.url)
        if proxy.url.scheme == "https":
            options["proxy_ssl"] = trusted_authorities()
    return _Unredirected(
        str(url.copy_with(scheme=url.scheme.replace("http", "ws"))),
        open_timeout=SERVICE_SECONDS,
        close_timeout=1,
        # Polymarket wants the text PING instead.
        ping_interval=None,
        max_size=MOST_REPLY_BYTES,
        **options,
    )
