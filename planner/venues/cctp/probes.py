"""What `wetink check` asks of Circle's contracts and its API."""

import time
from collections.abc import Iterator
from functools import partial

from planner import registry
from planner.chains.evm.abi.erc20 import MINTER_ALLOWANCE
from planner.chains.evm.probes import require_functions
from planner.chains.evm.rpc.multicall import Read
from planner.config.catalog import Chain
from planner.errors import WetinkError
from planner.interfaces.probes import DoubtError, NotRunError, Probe, Site
from planner.venues.cctp import abi
from planner.venues.cctp.destination import side_of
from planner.venues.cctp.ends import end_of
from planner.venues.cctp.iris import Iris
from planner.venues.cctp.settings import cctp_of

MESSENGER, TRANSMITTER = "contracts.cctp_messenger", "contracts.cctp_transmitter"
PAUSE_REMEDY = "Cash-outs are halted until Circle lifts the pause."


def probes(site: Site) -> Iterator[Probe]:
    if cctp_of(site.chain) and not site.chain.is_evm:
        yield Probe("CCTP delivery", partial(_delivery, site))
    elif cctp_of(site.chain):
        yield Probe("CCTP transmitter", partial(_transmitter, site))
        yield Probe("CCTP messenger", partial(_messenger, site))
        yield Probe("CCTP routes", partial(_routes, site))
        yield site.api("attestation", partial(_attestation, site), node=False)


def _is_installed(chain: Chain) -> bool:
    return registry.families()[chain.family].lack is None


async def _delivery(site: Site) -> str:
    """Of a chain that is only a destination."""
    sources = [end_of(peer) for peer in site.peers if peer.is_evm and cctp_of(peer)]
    if not sources:
        raise NotRunError("no chain from which the bridge could send is switched on")
    side = side_of(site.chain)(site.rpc)
    for source in sources:
        # Any address will do, since what is said of the receiver is left out.
        mint = await side.read(source, side.end.messenger)
        for closed in (it for it in mint.obstacles if it.code == "bridge_closed"):
            if closed == side.end.paused():
                raise DoubtError(closed.message, PAUSE_REMEDY)
            raise site.wrong(closed.message, "contracts")
    names = ", ".join(each.chain.name for each in sources)
    return f"It takes USDC from {names}, and can pay out {side.end.usdc.show(mint.limit)}."


async def _transmitter(site: Site) -> str:
    end = end_of(site.chain)
    domain, paused = await site.ask(end.transmitter, TRANSMITTER, abi.LOCAL_DOMAIN, abi.PAUSED)
    if domain != end.cctp.domain:
        message = f"{end.transmitter} is domain {domain}, not {end.cctp.domain}."
        raise site.wrong(message, "cctp.domain")
    if paused:
        raise DoubtError(f"{end.transmitter} is paused.", PAUSE_REMEDY)
    functions = await require_functions(site, end.transmitter, TRANSMITTER, [abi.MINT])
    return f"Domain {domain}. {functions}"


async def _messenger(site: Site) -> str:
    end = end_of(site.chain)
    (minter,) = await site.ask(end.messenger, MESSENGER, abi.LOCAL_MINTER)
    burn_limit = Read(minter, abi.BURN_LIMIT, (end.usdc.address,))
    limit, paused = await site.ask(minter, MESSENGER, burn_limit, abi.PAUSED)
    if not limit:
        raise site.wrong(f"The bridge does not take {end.usdc.address} as native USDC.", "tokens")
    if paused:
        raise DoubtError(f"The minter at {minter} is paused.", PAUSE_REMEDY)
    may_mint = Read(end.usdc.address, MINTER_ALLOWANCE, (minter,))
    allowance, paused = await site.ask(end.usdc.address, "tokens", may_mint, abi.PAUSED)
    if paused or not allowance:
        raise DoubtError(f"USDC at {end.usdc.address} is not being minted.", PAUSE_REMEDY)
    functions = await require_functions(site, end.messenger, MESSENGER, [abi.BURN])
    return f"It burns up to {end.usdc.show(limit)}. {functions}"


async def _routes(site: Site) -> str:
    messenger = end_of(site.chain).messenger
    peers = [
        (peer.name, cctp.domain, side_of(peer).word(peer.contracts["cctp_messenger"]))
        for peer in site.peers
        if (cctp := cctp_of(peer)) and "cctp_messenger" in peer.contracts and _is_installed(peer)
    ]
    if not peers:
        raise NotRunError("no other chain with the bridge is switched on")
    reads = [Read(messenger, abi.REMOTE_MESSENGER, (domain,)) for _, domain, _ in peers]
    remotes = zip(peers, await site.ask(messenger, MESSENGER, *reads), strict=True)
    if astray := [name for (name, _, far), remote in remotes if remote != far]:
        raise WetinkError(
            "bridge_closed",
            f"{messenger} does not lead to the messenger set for {', '.join(astray)}.",
            f"Correct cctp.domain or {MESSENGER} of that chain in the config file.",
        )
    return f"It leads to {', '.join(name for name, _, _ in peers)}."


async def _attestation(site: Site) -> str:
    peer = next((peer for peer in site.peers if cctp_of(peer) and _is_installed(peer)), None)
    if peer is None or (cctp := cctp_of(peer)) is None:
        await site.node.services.ask("attestation", dict, path="/v2/fastBurn/USDC/allowance")
        return "gave the Fast allowance."
    forwarded = side_of(peer).forwarded
    if not await Iris(time.time).fees_by_speed(site.node, cctp.domain, forwarded=forwarded):
        message = f"Circle offers no forwarded transfer to {peer.name}."
        raise DoubtError(message, "Try again later, or cash out to another chain.")
    return f"quoted fees to {peer.name}."
