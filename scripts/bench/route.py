"""A warm prepare of an exit, a bridge, a swap and a deposit, on two slow nodes."""

from collections.abc import Awaitable

from sandbox.world import start_sandbox
from scripts.bench.prepare import in_round_trips
from scripts.bench.rig import Figure, Rig
from tests.planner.products.cash_out.stories import USDC, invest
from tests.planner.products.routes.stories import ACROSS
from tests.support.worlds import keep_services_on_loopback

MOST_TRIPS = 5


async def measure(rig: Rig) -> list[Figure]:
    # The other rows share a sandbox of one chain.
    with start_sandbox(rig.folder) as world:
        keep_services_on_loopback(world)
        rig, (source, destination) = Rig(world, rig.folder), world.chains
        invest(source, source.addresses.vault, 1_000 * USDC)
        with rig.slow_node(source) as here, rig.slow_node(destination) as there:
            async with rig.agent(WETINK_RPC_31337=here.url, WETINK_RPC_31338=there.url) as agent:

                def move(amount: str) -> Awaitable[dict]:
                    return agent.call("prepare_move", amount=amount, **ACROSS)

                name = "Warm cross-chain route"
                return [await in_round_trips(name, MOST_TRIPS, move, here, there)]
