"""One request to a source: no retry, no redirect, and only so much of the reply."""

import asyncio
import zlib
from collections.abc import Mapping
from dataclasses import dataclass

import httpx

from planner.errors import WetinkError
from planner.http.connection_trace import REQUEST_ERRORS, ConnectionTrace
from planner.http.transport import http_client
from planner.venues.x402.settings import Source

MOST_BYTES = 128 * 1024
# A browser would be sent a page of megabytes.
HEADERS = {"accept": "application/json, text/plain;q=0.9", "accept-encoding": "identity"}
# Any that zlib cannot unpack makes a broken reply, and is not taken for text.
COMPRESSED = ("gzip", "x-gzip", "deflate", "br", "zstd", "compress")
GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS


@dataclass(frozen=True)
class Reply:
    status: int
    headers: httpx.Headers
    body: bytes
    # There was more than `MOST_BYTES`.
    cut: bool
    # The body stopped before its end.
    broken: bool


async def ask(
    source: Source, query: str, seconds: float, headers: Mapping[str, str] | None = None
) -> Reply:
    url, field = httpx.URL(str(source.url)), {source.query_field: query}
    in_url = source.method == "get"
    trace, body, broken = ConnectionTrace(), bytearray(), False
    reply: httpx.Response | None = None
    # A client of its own: a kept connection may have died, and a kept cookie would be sent.
    http = http_client()
    http.event_hooks["response"].append(_forget_location)
    try:
        async with (
            asyncio.timeout(seconds),
            http,
            http.stream(
                source.method.upper(),
                url.copy_merge_params(field) if in_url else url,
                json=None if in_url else field,
                headers={**HEADERS, **(headers or {})},
                follow_redirects=False,
                timeout=None,
                extensions={"trace": trace},
            ) as reply,
        ):
            async for part in reply.aiter_raw():
                body += part
                if len(body) > MOST_BYTES:
                    break
    except (TimeoutError, *REQUEST_ERRORS) as error:
        if reply is None:
            obstacle = trace.obstacle(error)
            raise WetinkError(
                "service_unavailable",
                f"The seller at {source.host} {obstacle.words if obstacle else 'did not answer'}.",
                obstacle.remedy if obstacle else "Try again later.",
            ) from None
        broken = True
    assert reply is not None
    content = bytes(body)
    encoding, ended = reply.headers.get("content-encoding", "").lower(), True
    if body and encoding in COMPRESSED:
        # Not by httpx, which would unpack any amount.
        packed = zlib.decompressobj(GZIP_OR_ZLIB)
        try:
            content, ended = packed.decompress(content, MOST_BYTES + 1), packed.eof
        except zlib.error:
            content, broken = b"", True
    cut = max(len(body), len(content)) > MOST_BYTES
    broken = broken or not (ended or cut)
    return Reply(reply.status_code, reply.headers, content[:MOST_BYTES], cut, broken)


async def _forget_location(reply: httpx.Response) -> None:
    """httpx parses it even when it follows no redirect, and raises on some."""
    reply.headers.pop("location", None)
