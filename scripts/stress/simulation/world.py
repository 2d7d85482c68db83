"""The real lifecycle, store and verifier, wired to the in-memory chain. Histories take turns."""

import asyncio
import json
from collections import Counter
from pathlib import Path
from random import Random

import httpx
import sqlalchemy as sa

from planner.chains.evm.abi.codec import checksum
from planner.chains.evm.rpc.node import Node
from planner.config.settings import load_settings
from planner.context import Context
from planner.lifecycle.follow import Follower
from planner.store.tables import metadata
from planner.values import Token
from scripts.stress.simulation.chain import CHAIN_ID, MemoryChain
from scripts.stress.simulation.clock import Inline
from scripts.stress.simulation.contracts import Contracts
from scripts.stress.simulation.providers import HOSTS, Providers
from scripts.stress.simulation.venue import DatedVaults

KEY, EXECUTOR, SAFE, TOKEN, DATED, UNDATED = (checksum(bytes([n]) * 20) for n in range(1, 7))
ASSET = Token(address=TOKEN, symbol="USDC", decimals=6)
SHARES = [
    Token(address=DATED, symbol="dated", decimals=6),
    Token(address=UNDATED, symbol="undated", decimals=6),
]
BUDGET = 250 * 10**ASSET.decimals
HELD = 10_000 * 10**ASSET.decimals
# Each history begins just after a midnight, so that it lies within one day of the budget.
EPOCH = 1_800_057_600
DAY = 24 * 60 * 60
CONFIG = f"""\
mode = "write"
chains = [{CHAIN_ID}]
[policy]
daily_budget_usd = {BUDGET // 10**ASSET.decimals}
[chain.{CHAIN_ID}]
name = "Memory"
rpc = {json.dumps([f"http://{host}" for host in HOSTS])}
tokens = [{{symbol = "USDC", address = "{TOKEN}", decimals = 6, peg = "usd"}}]
"""


class World:
    def __init__(self, folder: Path) -> None:
        self._loop, self._offset = asyncio.get_running_loop(), EPOCH
        (folder / "config.toml").write_text(CONFIG, "utf-8")
        variables = {"WETINK_CONFIG": str(folder / "config.toml"), "WETINK_STATE_DIR": str(folder)}
        self.providers = Providers(self.clock)
        self._http = httpx.AsyncClient(transport=self.providers)
        self.context = Context(load_settings(variables), self.clock)
        self.context.venues["dated"] = DatedVaults(ASSET, SHARES, UNDATED)
        self.context.database._workers = Inline()

    def clock(self) -> float:
        return self._offset + self._loop.time()

    def begin(self, random: Random) -> MemoryChain:
        """A new chain, and an empty store."""
        self._loop.now = 0.0
        state = Counter(
            {(it, holder): HELD for it in (TOKEN, DATED, UNDATED) for holder in (KEY, SAFE)}
        )
        state.update({(TOKEN, vault): 2 * HELD for vault in (DATED, UNDATED)})
        # Mostly with an allowance in place, so that the first prompt is for money.
        for vault in (each for each in (DATED, UNDATED) if random.random() < 0.75):
            state.update({(TOKEN, holder, vault): HELD for holder in (KEY, SAFE)})
        contracts = Contracts(TOKEN, (DATED, UNDATED), SAFE)
        chain = MemoryChain(contracts, 1_000_000, EPOCH, state, random.choice([2, 12]))
        self.providers.serve(chain, random)
        self.restart()
        return chain

    def restart(self) -> None:
        chain = self.context.node(CHAIN_ID).chain
        self.context._nodes[CHAIN_ID] = Node(chain, self._http, self.clock)
        self.follower = Follower(self.context)

    async def clear(self) -> None:
        def work(connection: sa.Connection) -> None:
            for table in reversed(metadata.sorted_tables):
                connection.execute(table.delete())

        await self.context.database.write(work)
