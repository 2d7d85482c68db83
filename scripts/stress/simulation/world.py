"""The real lifecycle, store and verifier, wired to the in-memory chains. Histories take turns."""

import asyncio
import json
from collections import Counter
from pathlib import Path
from random import Random

import httpx
import sqlalchemy as sa

from planner.chains.evm.abi.codec import checksum
from planner.chains.rpc.failover import node_of
from planner.chains.solana import CHAIN_ID as SOLANA
from planner.config.settings import load_settings
from planner.context import Context
from planner.lifecycle.follow import Follower
from planner.store.tables import metadata
from planner.values import Token
from sandbox.solana.addresses import GENESIS
from sandbox.solana.chain import LocalSolana
from scripts.stress.simulation.bridge import MemoryBridge
from scripts.stress.simulation.chain import CHAIN_ID, FAR_CHAIN_ID, MemoryChain
from scripts.stress.simulation.clock import Inline
from scripts.stress.simulation.contracts import Contracts, State
from scripts.stress.simulation.providers import HOSTS, Providers, Transport
from scripts.stress.simulation.relayer import BRIDGE, Relayer
from scripts.stress.simulation.solana_providers import SolanaProviders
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
FIRST_BLOCK = 1_000_000
DAY = 24 * 60 * 60
SLIP = 5_000
NAMES = {CHAIN_ID: "Memory", FAR_CHAIN_ID: "Yonder"}
CONFIG = f"""\
mode = "write"
chains = {[*NAMES, "solana"]}
[policy]
daily_budget_usd = {BUDGET // 10**ASSET.decimals}
[chain.solana]
rpc = {json.dumps([f"http://{host}" for host in HOSTS])}
genesis = "{GENESIS}"
""" + "".join(
    f"""\
[chain.{chain_id}]
name = "{name}"
rpc = {json.dumps([f"http://{host}" for host in HOSTS])}
tokens = [{{symbol = "USDC", address = "{TOKEN}", decimals = 6, peg = "usd"}}]
"""
    for chain_id, name in NAMES.items()
)


class World:
    def __init__(self, folder: Path) -> None:
        self._loop, self._offset = asyncio.get_running_loop(), EPOCH
        (folder / "config.toml").write_text(CONFIG, "utf-8")
        variables = {"WETINK_CONFIG": str(folder / "config.toml"), "WETINK_STATE_DIR": str(folder)}
        self.providers = {chain_id: Providers(self.clock) for chain_id in NAMES}
        self.solana = SolanaProviders(self.clock)
        by_chain: dict[int, Transport] = {**self.providers, SOLANA: self.solana}
        self.transports = list(by_chain.values())
        self._http = {at: httpx.AsyncClient(transport=it) for at, it in by_chain.items()}
        self.context = Context(load_settings(variables), self.clock)
        self.context.venues["dated"] = DatedVaults(ASSET, SHARES, UNDATED)
        self.context.database._workers = Inline()

    def clock(self) -> float:
        return self._offset + self._loop.time()

    def begin(self, random: Random) -> dict[int, MemoryChain]:
        """A new chain, and an empty store."""
        state, contracts = _genesis(random), Contracts(TOKEN, (DATED, UNDATED), SAFE)
        chain = MemoryChain(contracts, FIRST_BLOCK, EPOCH, state, random.choice([2, 12]))
        return self._serve([chain], random)

    def begin_bridged(self, random: Random) -> dict[int, MemoryChain]:
        """Two chains with the same addresses, so that a call for one would work on the other.

        Heights and nonces are far apart either way, or so close that they overlap.
        """
        contracts, chains = Contracts(TOKEN, (DATED, UNDATED), SAFE, BRIDGE, SLIP), []
        far_block = random.choice([5_000, FIRST_BLOCK - 7, 30 * FIRST_BLOCK])
        nonces = random.choice([(0, 40), (40, 0), (3, 4), (4, 3)])
        for chain_id, first, nonce in zip(NAMES, (FIRST_BLOCK, far_block), nonces, strict=True):
            state = _genesis(random, BRIDGE)
            state[KEY,] = nonce
            seconds = random.choice([2, 12])
            chains.append(MemoryChain(contracts, first, EPOCH, state, seconds, chain_id))
        self.relayer = Relayer(*chains, random)
        self.context.venues[MemoryBridge.name] = MemoryBridge(self.context.node, self.relayer)
        return self._serve(chains, random)

    def begin_solana(self, random: Random) -> LocalSolana:
        self._serve([], random)
        self.solana.serve(LocalSolana(self.clock), random)
        return self.solana.ledger

    def _serve(self, chains: list[MemoryChain], random: Random) -> dict[int, MemoryChain]:
        self._loop.now = 0.0
        for chain in chains:
            self.providers[chain.id].serve(chain, random)
        self.restart()
        return {chain.id: chain for chain in chains}

    def restart(self) -> None:
        for chain_id, http in self._http.items():
            chain = self.context.chain_of(chain_id)
            self.context._nodes[chain_id] = node_of(chain, http, self.clock)
        self.context._clients.clear()
        self.follower = Follower(self.context)

    async def clear(self) -> None:
        def work(connection: sa.Connection) -> None:
            for table in reversed(metadata.sorted_tables):
                connection.execute(table.delete())

        await self.context.database.write(work)


def _genesis(random: Random, *spenders: str) -> State:
    state = Counter(
        {(it, holder): HELD for it in (TOKEN, DATED, UNDATED) for holder in (KEY, SAFE)}
    )
    state.update({(TOKEN, vault): 2 * HELD for vault in (DATED, UNDATED)})
    # Mostly with an allowance in place, so that the first prompt is for money.
    for spender in (each for each in (DATED, UNDATED, *spenders) if random.random() < 0.75):
        state.update({(TOKEN, holder, spender): HELD for holder in (KEY, SAFE)})
    return state
