"""A chain's HTTP APIs. They are untrusted: a reply is checked, and an error shows only a host."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Any

import httpx
from pydantic import ValidationError
from pydantic_core import to_json

from planner.config.catalog import Chain, ServiceName
from planner.errors import WetinkError
from planner.http.connection_trace import REQUEST_ERRORS, ConnectionTrace
from planner.http.pacing import Pacer
from planner.values import adapter

SERVICE_SECONDS = 8.0
MOST_REPLY_BYTES = 16 * 1024 * 1024

# A list repeats its key.
Query = Mapping[str, str | Sequence[str]]


class ServiceError(WetinkError):
    # The HTTP status, if that is what went wrong.
    status: int | None = None


class Services:
    def __init__(self, chain: Chain, http: httpx.AsyncClient) -> None:
        self._chain = chain
        self._http = http
        self.pacer = Pacer()

    async def ask(
        self,
        name: ServiceName,
        shape: object,
        body: object = None,
        *,
        path: str = "",
        query: dict[str, str] | None = None,
        method: str | None = None,
    ) -> Any:
        """POSTs `body`, or GETs without one. The reply is JSON of the given type."""
        content = None if body is None else to_json(body)
        method = method or ("GET" if body is None else "POST")
        return self.parse(name, shape, await self.send(name, method, path, query, content))

    async def send(
        self,
        name: ServiceName,
        method: str,
        path: str = "",
        query: Query | None = None,
        content: bytes | None = None,
        headers: dict[str, str] | None = None,
    ) -> httpx.Response:
        """For a request whose exact bytes are signed, or whose refusal has to be read."""
        url = self._chain.services.get(name)
        if url is None:
            raise self.failed(name, "is not set up")
        target = httpx.URL(str(url))
        if path:
            target = target.copy_with(path=target.path.rstrip("/") + path)
        if query:
            target = target.copy_merge_params(query)
        sent = ({"content-type": "application/json"} if content else {}) | (headers or {})
        trace = ConnectionTrace()
        try:
            async with (
                asyncio.timeout(SERVICE_SECONDS),
                self._http.stream(
                    method,
                    target,
                    content=content,
                    headers=sent,
                    timeout=None,
                    extensions={"trace": trace},
                ) as reply,
            ):
                body = bytearray()
                async for part in reply.aiter_bytes():
                    body += part
                    if len(body) > MOST_REPLY_BYTES:
                        raise self.failed(name, f"at {url.host} sent too long an answer")
        except (TimeoutError, *REQUEST_ERRORS) as error:
            if obstacle := trace.obstacle(error):
                cause = f"at {url.host} {obstacle.words}"
                raise self.failed(name, cause, obstacle.remedy) from None
            raise self.failed(name, f"at {url.host} did not answer") from None
        # The body is already decompressed.
        reply.headers.pop("content-encoding", None)
        return httpx.Response(
            reply.status_code, headers=reply.headers, content=bytes(body), request=reply.request
        )

    def parse(self, name: ServiceName, shape: object, response: httpx.Response) -> Any:
        host = response.url.host
        if not response.is_success:
            error = self.failed(name, f"at {host} answered HTTP {response.status_code}")
            error.status = response.status_code
            raise error
        try:
            return adapter(shape).validate_json(response.content)
        except ValidationError:
            raise self.failed(name, f"at {host} sent no usable answer") from None

    def failed(self, name: ServiceName, cause: str, remedy: str = "") -> ServiceError:
        return ServiceError(
            "service_unavailable",
            f"The {name} service for {self._chain.name} {cause}.",
            remedy
            or f"Try again later. Its URL is the setting chain.{self._chain.key}.services.{name}.",
        )
