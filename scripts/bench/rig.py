"""What every row is given, and what it gives back."""

import time
from collections.abc import Awaitable
from contextlib import AbstractAsyncContextManager, closing
from dataclasses import dataclass
from pathlib import Path

import httpx

from sandbox.world import LocalChain, Sandbox
from tests.support.agent import Agent, stdio_agent
from tests.support.proxy import Proxy
from tests.support.worlds import variables_for

RPC_DELAY_SECONDS = 0.05
# anvil calls a block final once it is 64 deep.
FINAL_BLOCKS = 70
BARE = {"jsonrpc": "2.0", "id": 1, "method": "eth_chainId", "params": []}


@dataclass(frozen=True)
class Figure:
    name: str
    target: str
    measured: str
    met: bool


@dataclass(frozen=True)
class Rig:
    sandbox: Sandbox
    folder: Path

    @property
    def chain(self) -> LocalChain:
        return self.sandbox.chains[0]

    @property
    def environment(self) -> dict[str, str]:
        return variables_for(self.sandbox, self.folder)

    def agent(self, **variables: str) -> AbstractAsyncContextManager[Agent]:
        """The real command, over stdio."""
        return stdio_agent(self.environment | variables)

    def slow_node(self, chain: LocalChain | None = None) -> closing[Proxy]:
        return closing(Proxy((chain or self.chain).rpc_url, RPC_DELAY_SECONDS))

    def finalize(self) -> None:
        self.chain.rpc("anvil_mine", hex(FINAL_BLOCKS))


async def timed(work: Awaitable[object]) -> float:
    began = time.perf_counter()
    await work
    return time.perf_counter() - began


async def round_trip(http: httpx.AsyncClient, node: Proxy) -> float:
    return await timed(http.post(node.url, json=BARE))


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.0f} ms"
