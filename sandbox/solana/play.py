"""Solana and PNL as `wetink sandbox --solana` starts them, with play money and a few ideas."""

from collections.abc import Iterator
from contextlib import contextmanager

from sandbox.solana.addresses import PLAY_ADDRESS
from sandbox.solana.chain import start_solana
from sandbox.solana.pnl.api import open_pnl
from sandbox.solana.pnl.samples import add_sample_ideas
from sandbox.solana.pnl.site import Pnl


@contextmanager
def start_play(address: str = PLAY_ADDRESS) -> Iterator[Pnl]:
    with start_solana() as chain, open_pnl(chain) as pnl:
        chain.fund(address)
        chain.mint_usdc(address, 10_000 * 10**6)
        add_sample_ideas(pnl)
        yield pnl
