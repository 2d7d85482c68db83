"""What Circle's contracts are asked on an EVM chain, at either end of a transfer."""

from collections.abc import Iterator

from planner.chains.evm.rpc.multicall import Read, Readings
from planner.core.warnings import PlanWarning
from planner.venues.cctp import abi
from planner.venues.cctp.destination import side_of
from planner.venues.cctp.ends import End


def minter_read(end: End) -> Read:
    return Read(end.messenger, abi.LOCAL_MINTER)


def end_reads(end: End, other: End) -> list[Read]:
    return [
        Read(end.transmitter, abi.LOCAL_DOMAIN),
        Read(end.messenger, abi.REMOTE_MESSENGER, (other.cctp.domain,)),
    ]


def pause_reads(end: End, minter: str) -> list[Read]:
    return [Read(at, abi.PAUSED) for at in (end.usdc.address, end.transmitter, minter)]


def obstacles(end: End, other: End, readings: Readings) -> Iterator[PlanWarning]:
    """A wrong domain in the config would burn toward another chain, so each end is asked."""
    domain, remote = (readings[read] for read in end_reads(end, other))
    if domain != end.cctp.domain or remote != side_of(other.chain).word(other.messenger):
        yield end.astray(other)
    token, *bridge = (readings[read] for read in pause_reads(end, readings[minter_read(end)]))
    if token or any(bridge):
        yield end.paused("USDC") if token else end.paused()
