"""JSON-RPC with failover. It allows read methods only, and its errors show no URL.

What is asked again, and what counts as today's chain, is decided here alone.
"""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Collection, Sequence
from pkgutil import resolve_name
from typing import Any, Generic, Protocol, TypeVar

import httpx

from planner import registry
from planner.chains.rpc.endpoint import BlockedError, Endpoint
from planner.chains.rpc.refusals import Kind, RefusalError
from planner.config.catalog import Chain
from planner.errors import WetinkError
from planner.http.services import Services
from planner.text import duration

# One round of the URLs gives up after this long, however many the chain has.
REQUEST_SECONDS = 12.0
ENDPOINT_SECONDS = 6.0
# Before each further round, of the URLs that were only busy or behind.
RETRY_PAUSES = (0.2, 0.6)

T = TypeVar("T")
Url = TypeVar("Url", bound=Endpoint)


class Dated(Protocol):
    @property
    def number(self) -> int: ...

    @property
    def timestamp(self) -> int: ...


class NodeError(WetinkError):
    # Why each URL gave no answer.
    kinds: Collection[Kind] = ()
    # A proxy or TLS stood in the way, and the hint says how to mend that.
    blocked = False


class FailoverNode(ABC, Generic[Url]):
    read_methods: frozenset[str]
    endpoint_class: type[Url]

    def __init__(
        self, chain: Chain, http: httpx.AsyncClient, clock: Callable[[], float] = time.time
    ) -> None:
        self.chain = chain
        self.services = Services(chain, http)
        # How far this computer's clock was ahead of the last head. It is 0 while the two agree.
        self.skew = 0
        self._clock = clock
        self._endpoints = [self.endpoint_class(str(url), http) for url in chain.rpc]
        self._seconds = min(ENDPOINT_SECONDS, REQUEST_SECONDS / (len(self._endpoints) or 1))

    def now(self) -> int:
        """The time as the chain has it."""
        return int(self._clock()) - self.skew

    @property
    def clock_problem(self) -> str | None:
        if not self.skew:
            return None
        how = f"{duration(abs(self.skew))} {'ahead of' if self.skew > 0 else 'behind'}"
        return f"The clock of the computer that runs Wetink is {how} {self.chain.name}'s."

    async def request(self, shape: object, method: str, *params: object) -> Any:
        """The first URL's answer that has the given type."""

        async def ask(endpoint: Url) -> Any:
            if endpoint.stuck:
                await self._head(endpoint)
            return await endpoint.ask(shape, method, params, self._seconds)

        return await self._first_answer(method, ask)

    async def existing(self, shape: Any, method: str, *params: object) -> Any:
        """For what is known to be on the chain, so that a node which lacks it is behind."""

        async def ask(endpoint: Url) -> Any:
            found = await endpoint.ask(shape | None, method, params, self._seconds)
            if found is None:
                raise RefusalError("behind", "does not have it yet")
            return found

        return await self._first_answer(method, ask)

    async def _first_answer(
        self,
        method: str,
        ask: Callable[[Url], Awaitable[T]],
        endpoints: Sequence[Url] | None = None,
    ) -> T:
        if method not in self.read_methods:
            raise ValueError(f"{method} is not a read method")
        if not self._endpoints:
            raise NodeError(
                "rpc_unavailable",
                f"{self.chain.name} is switched off, and the config names no node for it.",
                f"Add [chain.{self.chain.key}] to the config file, and restart Wetink.",
            )
        left = sorted(endpoints or self._endpoints, key=lambda each: each.is_demoted(method))
        refusals: dict[Url, RefusalError] = {}
        for pause in (*RETRY_PAUSES, None):
            for endpoint in left:
                try:
                    if not endpoint.chain_checked:
                        await self._check_chain(endpoint)
                        endpoint.chain_checked = True
                    return await ask(endpoint)
                except RefusalError as refusal:
                    endpoint.demote(method, refusal)
                    refusals[endpoint] = refusal
            left = [each for each in left if refusals[each].passes]
            if not left or pause is None:
                break
            await asyncio.sleep(pause)
        said = "; ".join(f"{endpoint.host} {refusal}" for endpoint, refusal in refusals.items())
        kinds = {refusal.kind for refusal in refusals.values()}
        for_good = " Only an archive node keeps what is that old." * (kinds == {"pruned"})
        remedy = next((it.remedy for it in refusals.values() if isinstance(it, BlockedError)), "")
        error = NodeError(
            "rpc_unavailable",
            f"No {self.chain.name} node answered {method}: {said}.{for_good}",
            remedy
            or f"Try again. If it lasts, set {self.chain.rpc_variable} to a working RPC URL.",
        )
        error.kinds = kinds
        error.blocked = bool(remedy)
        raise error

    @abstractmethod
    async def _check_chain(self, endpoint: Url) -> None:
        """Refuses a URL that serves another chain."""

    @abstractmethod
    async def _head(self, endpoint: Url) -> Dated:
        """Its newest block, after `_require_fresh`."""

    def _require_fresh(self, endpoint: Url, head: Dated) -> None:
        """A stuck node and a fast clock look alike, so the node's server is asked the time."""
        now, most = int(self._clock()), self.chain.stale_seconds
        age = now - head.timestamp
        skew = age if age < -most else 0
        if age > most:
            theirs = endpoint.server_time
            endpoint.stuck = theirs is None or theirs - head.timestamp > most
            if theirs is None or endpoint.stuck:
                raise RefusalError("stuck", f"is stuck: its last block is {duration(age)} old")
            skew = now - max(theirs, head.timestamp)
        self.skew, endpoint.stuck = skew if abs(skew) > most // 2 else 0, False
        endpoint.height = max(endpoint.height, head.number)


def node_of(
    chain: Chain, http: httpx.AsyncClient, clock: Callable[[], float] = time.time
) -> FailoverNode[Any]:
    node: FailoverNode[Any] = resolve_name(registry.families()[chain.family].node)(
        chain, http, clock
    )
    return node
