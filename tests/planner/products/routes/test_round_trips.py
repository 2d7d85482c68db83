"""How many requests of a route's prepare wait on one another, over both of its chains."""

from contextlib import closing

from tests.planner.products.cash_out.stories import USDC, invest
from tests.planner.products.routes.stories import ACROSS
from tests.support.proxy import Proxy, round_trips

# Requests that are sent together must overlap in the proxy, even on a busy machine.
DELAY = 0.5


async def test_round_trips_of_an_exit_a_bridge_a_swap_and_a_deposit(bridge, start_bridge_agent):
    invest(bridge.source, bridge.source.addresses.vault, 1_000 * USDC)
    with (
        closing(Proxy(bridge.source.rpc_url)) as here,
        closing(Proxy(bridge.destination.rpc_url)) as there,
    ):
        agent = await start_bridge_agent(WETINK_RPC_31337=here.url, WETINK_RPC_31338=there.url)
        await agent.call("prepare_move", amount="100", **ACROSS)
        for node in (here, there):
            node.delay = DELAY
            node.seen.clear()
        plan = await agent.call("prepare_move", amount="101", **ACROSS)

    assert plan["simulation"]["status"] == "passed"
    assert "eth_simulateV1" in [each.method for each in there.seen]
    assert round_trips([*here.seen, *there.seen]) == 4
