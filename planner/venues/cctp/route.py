"""What both chains say of a transfer before it is made, and what they have against it."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from planner.chains.evm.abi.erc20 import IS_BLACKLISTED, MINTER_ALLOWANCE
from planner.chains.evm.rpc.multicall import Read, Readings
from planner.chains.evm.rpc.node import Node
from planner.chains.evm.rpc.speculative_reads import ReadSet, SpeculativeReads
from planner.config.catalog import Chain
from planner.core.head import Head
from planner.core.warnings import PlanWarning, warning
from planner.errors import WetinkError
from planner.products.vaults.rules import allowance_read
from planner.values import BPS, ZERO_ADDRESS, Token
from planner.venues.cctp import abi
from planner.venues.cctp.message import as_word
from planner.venues.cctp.settings import Cctp, cctp_of

# The contract's own least fee is read for this amount, to learn its rate.
SAMPLE_AMOUNT = 10**12


@dataclass(frozen=True)
class End:
    """One chain's side of the bridge."""

    node: Node
    cctp: Cctp
    usdc: Token
    messenger: str
    transmitter: str

    @property
    def chain(self) -> Chain:
        return self.node.chain


@dataclass(frozen=True)
class Route:
    source: End
    destination: End
    minter: str
    allowance: int
    burn_limit: int
    mint_limit: int
    least_bps: Fraction
    destination_head: Head
    destination_minter: str
    warnings: tuple[PlanWarning, ...]


@dataclass(frozen=True)
class Mint:
    """Whether the destination would mint now, and how much."""

    head: Head
    minter: str
    limit: int
    obstacles: tuple[PlanWarning, ...]


def end_of(node: Node) -> End:
    chain = node.chain
    messenger = chain.contracts.get("cctp_messenger")
    transmitter = chain.contracts.get("cctp_transmitter")
    if not ((cctp := cctp_of(chain)) and chain.usdc and messenger and transmitter):
        raise WetinkError(
            "no_bridge",
            f"Circle's bridge is not set up for {chain.name}.",
            "The chain's `cctp`, `contracts` and `tokens` settings decide that.",
        )
    return End(node, cctp, chain.usdc, messenger, transmitter)


async def read_route(
    speculative: SpeculativeReads, source: End, destination: End, owner: str, receiver: str
) -> Route:
    allowance = allowance_read(source.usdc, owner, source.messenger)
    least_fee = Read(source.messenger, abi.MIN_FEE, (SAMPLE_AMOUNT,))
    denied = Read(source.messenger, abi.IS_DENYLISTED, (owner,))

    def burn_limit(minter: str) -> Read:
        return Read(minter, abi.BURN_LIMIT, (source.usdc.address,))

    def ask(look: ReadSet) -> None:
        look.want(allowance, least_fee, denied, *_end_reads(source, destination))
        if minter := look(_minter_read(source)):
            look.want(burn_limit(minter), *_pause_reads(source, minter))

    (_, here), there = await asyncio.gather(
        speculative.read(source.node, owner, ask),
        read_mint(speculative, source, destination, receiver),
    )
    minter = here[_minter_read(source)]
    found = [*_leads_elsewhere(source, destination, here), *_paused(source, minter, here)]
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
        there.limit,
        least_bps,
        there.head,
        there.minter,
        (*found, *there.obstacles),
    )


async def read_mint(
    speculative: SpeculativeReads, source: End, destination: End, receiver: str
) -> Mint:
    """A burn checks none of this, and cannot be undone."""
    usdc = destination.usdc.address
    blocked = Read(usdc, IS_BLACKLISTED, (receiver,))

    def minter_reads(minter: str) -> list[Read]:
        burned = (source.cctp.domain, as_word(source.usdc.address))
        return [Read(minter, abi.LOCAL_TOKEN, burned), Read(usdc, MINTER_ALLOWANCE, (minter,))]

    def ask(look: ReadSet) -> None:
        look.want(blocked, *_end_reads(destination, source))
        if minter := look(_minter_read(destination)):
            look.want(*minter_reads(minter), *_pause_reads(destination, minter))

    _, readings = await speculative.read(destination.node, ZERO_ADDRESS, ask)
    minter, name = readings[_minter_read(destination)], destination.chain.name
    minted, limit = (readings[read] for read in minter_reads(minter))
    found = [
        *_leads_elsewhere(destination, source, readings),
        *_paused(destination, minter, readings),
    ]
    if minted != usdc:
        message = f"The bridge on {name} does not mint its USDC for that of {source.chain.name}."
        found.append(warning("bridge_closed", "halt", message))
    if readings[blocked]:
        message = f"USDC on {name} has blocklisted {receiver}, so nothing can be minted to it."
        found.append(warning("blocklisted", "halt", message))
    return Mint(readings.head, minter, limit, tuple(found))


def _minter_read(end: End) -> Read:
    return Read(end.messenger, abi.LOCAL_MINTER)


def _end_reads(end: End, other: End) -> list[Read]:
    return [
        Read(end.transmitter, abi.LOCAL_DOMAIN),
        Read(end.messenger, abi.REMOTE_MESSENGER, (other.cctp.domain,)),
    ]


def _leads_elsewhere(end: End, other: End, readings: Readings) -> Iterator[PlanWarning]:
    """A wrong domain in the config would burn toward another chain, so each end is asked."""
    domain, remote = (readings[read] for read in _end_reads(end, other))
    if domain != end.cctp.domain or remote != as_word(other.messenger):
        message = (
            f"The bridge on {end.chain.name} does not lead to {other.chain.name} as Wetink's "
            "settings say that it does."
        )
        yield warning("bridge_closed", "halt", message)


def _pause_reads(end: End, minter: str) -> list[Read]:
    return [Read(at, abi.PAUSED) for at in (end.usdc.address, end.transmitter, minter)]


def _paused(end: End, minter: str, readings: Readings) -> Iterator[PlanWarning]:
    token, *bridge = (readings[read] for read in _pause_reads(end, minter))
    if token or any(bridge):
        message = f"Circle has paused {'USDC' if token else 'its bridge'} on {end.chain.name}."
        yield warning("bridge_closed", "halt", message)
