"""Start the whole sandbox: its chains, contracts and services, and a config file naming them."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import httpx

from planner import registry
from planner.errors import WetinkError
from sandbox.anvil import run_anvil
from sandbox.chain import LocalChain
from sandbox.config import add_solana, write_config
from sandbox.node import CHAIN_NAMES
from sandbox.polymarket.levers import Levers
from sandbox.polymarket.server import open_markets
from sandbox.polymarket.stream import Stream, open_stream
from sandbox.services.controls import Services
from sandbox.services.server import serve

if TYPE_CHECKING:
    from sandbox.solana.pnl.site import Pnl

__all__ = ["LocalChain", "Sandbox", "start_sandbox"]

# Long enough for a person to see each stage of a cash-out.
STAGE_SECONDS = 2.5
HEARTBEAT_SECONDS = 30
MARKETS_CHAIN_ID = 31338


@dataclass(frozen=True)
class Sandbox:
    owner: str
    config: Path
    chains: list[LocalChain]
    services: Services
    markets: Levers | None
    stream: Stream | None
    # Its `chain` is the sandbox's Solana.
    pnl: "Pnl | None" = None


@contextmanager
def start_sandbox(
    folder: Path,
    chain_ids: Sequence[int] = tuple(CHAIN_NAMES),
    stage_seconds: float = STAGE_SECONDS,
    *,
    markets: bool = True,
    heartbeat: bool = False,
    solana: bool = False,
) -> Iterator[Sandbox]:
    """Run the chains until the block ends. The config and Wetink's state go in `folder`.

    With `markets`, chain 31338 also has Polymarket's stand-ins. With `heartbeat`, a chain that
    is left alone still mines now and then, so that it is not taken for a stuck node. With
    `solana`, there is also a Solana chain with Circle's and PNL's stand-ins.
    """
    if not chain_ids or len(CHAIN_NAMES.keys() & chain_ids) != len(chain_ids):
        raise ValueError(f"Choose distinct chain ids from {list(CHAIN_NAMES)}, not {chain_ids}.")
    if solana and not find_spec("solders"):
        hint = 'Install Wetink with its "solana" extra.'
        raise WetinkError("invalid_config", "The Solana sandbox needs solders.", hint)
    with ExitStack() as running:
        http = running.enter_context(httpx.Client(trust_env=False))
        urls = [running.enter_context(run_anvil(chain_id)) for chain_id in chain_ids]
        services = Services(stage_seconds)
        chains = [LocalChain(url, http, services) for url in urls]
        services.bridge.connect([chain.cctp for chain in chains])
        running.enter_context(serve(services, chains))
        levers = stream = None
        if markets and MARKETS_CHAIN_ID in chain_ids and "polymarket" in registry.BUILT_IN:
            levers = running.enter_context(open_markets(chains[chain_ids.index(MARKETS_CHAIN_ID)]))
            stream = running.enter_context(open_stream(levers))
        if heartbeat:
            running.enter_context(_mining(chains))
        config = write_config(folder, chains, levers)
        pnl = None
        if solana:
            # Imported here because solders is an optional extra.
            from sandbox.solana.circle import open_circle
            from sandbox.solana.play import start_play

            pnl = running.enter_context(start_play())
            running.enter_context(open_circle(pnl.chain, services.bridge))
            add_solana(config, chains[0], pnl.chain, pnl.url)
        yield Sandbox(chains[0].owner, config, chains, services, levers, stream, pnl)


@contextmanager
def _mining(chains: Sequence[LocalChain]) -> Iterator[None]:
    stop = threading.Event()

    def mine() -> None:
        while not stop.wait(HEARTBEAT_SECONDS):
            for chain in chains:
                chain.rpc("evm_mine")

    miner = threading.Thread(target=mine, daemon=True)
    miner.start()
    try:
        yield
    finally:
        stop.set()
        miner.join()
