"""The RPC URLs in front of one in-memory chain, each with limits and faults of its own."""

import asyncio
import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any

import httpx

from scripts.stress.simulation.chain import MemoryChain, RpcError

HOSTS = ("first.invalid", "second.invalid")
MOST_BLOCKS_BEHIND = 3
STATE = ("eth_getTransactionCount", "eth_getCode", "eth_call", "eth_simulateV1")


@dataclass
class Provider:
    log_span: int = 2_000
    # How many blocks of state it keeps. None is an archive.
    state_blocks: int | None = None
    # The share of requests that are rate-limited, and of those that reach a backend that lags.
    busy: float = 0
    lagging: float = 0
    stuck_at: int | None = None
    # A method that it refuses, or "*" for a node that does not answer at all.
    refuses: str | None = None

    @classmethod
    def drawn(cls, random: Random, head: int) -> "Provider":
        return cls(
            log_span=random.choice([10, 500, 2_000, 2_000]),
            state_blocks=random.choice([None, 128, 128]),
            busy=random.choice([0, 0, 0.3, 1]),
            lagging=random.choice([0, 0.5]),
            stuck_at=random.choice([None, None, None, head]),
            refuses=random.choice([*[None] * 5, "eth_getLogs", "eth_getTransactionReceipt", "*"]),
        )


class Transport(httpx.AsyncBaseTransport):
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self.faults: Counter[str] = Counter()
        # Called before each request, so that a process can be killed in the middle of its work.
        self.on_request: Callable[[], None] = lambda: None


class Providers(Transport):
    def serve(self, chain: MemoryChain, random: Random) -> None:
        self.chain, self._random = chain, random
        self.heal()

    def heal(self) -> None:
        self.by_host = {host: Provider() for host in HOSTS}

    def upset(self) -> None:
        """Most often both URLs ail alike, since one that is well would hide the other."""
        first = Provider.drawn(self._random, self.chain.head)
        second = (
            first if self._random.random() < 0.6 else Provider.drawn(self._random, self.chain.head)
        )
        self.by_host = dict(zip(HOSTS, (first, second), strict=True))

    def black_out(self) -> None:
        self.by_host = {host: Provider(busy=1) for host in HOSTS}

    def lowest_head(self, stale_seconds: int) -> int:
        """No answer that Wetink may take for fresh lacks this block."""
        chain, heads = self.chain, []
        for each in self.by_host.values():
            heads.append(chain.head - MOST_BLOCKS_BEHIND * bool(each.lagging))
            if each.stuck_at and self._clock() - chain.time_of(each.stuck_at) <= 2 * stale_seconds:
                heads.append(each.stuck_at - MOST_BLOCKS_BEHIND)
        return min(heads)

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        self.on_request()
        provider, asked = self.by_host[request.url.host], json.loads(request.content)
        if provider.refuses == "*":
            self.faults["silent"] += 1
            await asyncio.Event().wait()
        self.chain.advance(self._clock())
        try:
            reply = {"result": self._answer(provider, asked["method"], asked["params"])}
        except RpcError as error:
            self.faults[error.message] += 1
            body = {"error": {"code": error.code, "message": error.message}}
            return httpx.Response(error.status, json=body)
        return httpx.Response(200, json=reply)

    def _answer(self, provider: Provider, method: str, params: list[Any]) -> object:
        if self._random.random() < provider.busy:
            raise RpcError(-32005, "rate limit exceeded", 429)
        if method == provider.refuses:
            raise RpcError(-32602, "archive requests need a token", 403)
        head = min(self.chain.head, provider.stuck_at or self.chain.head)
        self.faults["stuck"] += head < self.chain.head
        if self._random.random() < provider.lagging:
            self.faults["lagging"] += 1
            head -= self._random.randint(1, MOST_BLOCKS_BEHIND)
        if method == "eth_getLogs":
            blocks = int(params[0]["toBlock"], 16) - int(params[0]["fromBlock"], 16) + 1
            if blocks > provider.log_span:
                raise RpcError(-32614, "range too wide", 413)
        kept = provider.state_blocks
        if method in STATE and kept and self.chain.height_of(params[1], head) < head - kept:
            raise RpcError(-32000, "missing trie node")
        return self.chain.answer(method, params, head)
