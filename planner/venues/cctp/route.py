"""What both chains say of a transfer before it is made, and what they have against it."""

import asyncio
from dataclasses import dataclass
from fractions import Fraction

from planner.chains.evm.rpc.multicall import Read
from planner.chains.evm.rpc.node import Node
from planner.chains.evm.rpc.speculative_reads import ReadSet, SpeculativeReads
from planner.core.warnings import PlanWarning, warning
from planner.products.vaults.rules import allowance_read
from planner.values import BPS
from planner.venues.cctp import abi
from planner.venues.cctp.contracts import end_reads, minter_read, obstacles, pause_reads
from planner.venues.cctp.destination import Destination, Mint
from planner.venues.cctp.ends import End, end_of

# The contract's own least fee is read for this amount, to learn its rate.
SAMPLE_AMOUNT = 10**12


@dataclass(frozen=True)
class Route:
    source: End
    destination: Destination
    minter: str
    allowance: int
    burn_limit: int
    least_bps: Fraction
    mint: Mint
    warnings: tuple[PlanWarning, ...]


async def read_route(
    speculative: SpeculativeReads, node: Node, destination: Destination, owner: str, receiver: str
) -> Route:
    source, far = end_of(node.chain), destination.end
    allowance = allowance_read(source.usdc, owner, source.messenger)
    least_fee = Read(source.messenger, abi.MIN_FEE, (SAMPLE_AMOUNT,))
    denied = Read(source.messenger, abi.IS_DENYLISTED, (owner,))

    def burn_limit(minter: str) -> Read:
        return Read(minter, abi.BURN_LIMIT, (source.usdc.address,))

    def ask(look: ReadSet) -> None:
        look.want(allowance, least_fee, denied, *end_reads(source, far))
        if minter := look(minter_read(source)):
            look.want(burn_limit(minter), *pause_reads(source, minter))

    (_, here), mint = await asyncio.gather(
        speculative.read(node, owner, ask), destination.read(source, receiver)
    )
    minter, found = here[minter_read(source)], list(obstacles(source, far, here))
    if here[denied]:
        found.append(warning("blocklisted", "halt", "Circle's bridge refuses this account."))
    # Today's contracts lack this function, which means that they set no least fee.
    least_bps = Fraction((here.get(least_fee) or 0) * BPS, SAMPLE_AMOUNT)
    return Route(
        source,
        destination,
        minter,
        here[allowance],
        here[burn_limit(minter)],
        least_bps,
        mint,
        (*found, *mint.obstacles),
    )
