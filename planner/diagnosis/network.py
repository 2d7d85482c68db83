"""The proxies in force. Whether each works is shown by the RPC and API checks that use it."""

from collections.abc import Iterator

from planner.http.proxies import SPELLING, configured_proxies
from planner.interfaces.findings import Finding

SECTION = "Network"
TAKES = {"http": "http:// URLs", "https": "https:// URLs", "all": "URLs that have no other proxy"}


def proxy_findings() -> Iterator[Finding]:
    for scheme, proxy in configured_proxies().items():
        name = f"proxy in {proxy.source}"
        if proxy.url is None:
            yield Finding(
                section=SECTION,
                name=name,
                status="warning",
                detail=f"It is not a URL that Wetink can use, so {TAKES[scheme]} will fail.",
                remedy=f"Write it as {SPELLING}.",
            )
        else:
            address = f"{proxy.url.scheme}://{proxy.url.netloc.decode()}"
            detail = f"{address} is used for {TAKES[scheme]}, except loopback and NO_PROXY."
            yield Finding(section=SECTION, name=name, status="ok", detail=detail)
