"""What `wetink check` asks of the pool and its outbound anonymizer."""

from collections.abc import Iterator
from functools import partial

from planner.chains.starknet.checks import node_at
from planner.errors import WetinkError
from planner.interfaces.probes import DoubtError, Probe, Site
from planner.venues.strk20 import pool


def probes(site: Site) -> Iterator[Probe]:
    yield Probe("privacy pool", partial(_pool, site))
    yield Probe("outbound anonymizer", partial(_outbound, site))


async def _pool(site: Site) -> str:
    node = node_at(site)
    found = await pool.read_pool(node, await node.latest())
    halts = {each.code: each.message for each in pool.obstacles(found)}
    if changed := halts.get("pool_changed"):
        raise WetinkError("pool_changed", changed, "Update Wetink. The wallet may still use it.")
    if paused := halts.get("pool_paused"):
        raise DoubtError(paused, "Its plans are halted until the pause is lifted.")
    fee = site.chain.native.show(found.fee)
    return f"{found.address} is open, at version {found.version}, with a fee of {fee}."


async def _outbound(site: Site) -> str:
    node = node_at(site)
    for changed in await pool.outbound_obstacles(node, await node.latest()):
        raise site.wrong(changed.message, f"contracts.{pool.OUTBOUND}")
    return f"{pool.contract(site.chain, pool.OUTBOUND)} has the class that Wetink knows."
