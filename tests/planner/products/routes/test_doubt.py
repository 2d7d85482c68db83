"""A plan holds one doubt, though either of a route's chains can be the cause."""

from tests.planner.products.routes.stories import moving, sign
from tests.support.proxy import Proxy, rpc_error

UNSURE = "Wetink cannot tell yet whether the rest was sent."


async def test_one_node_coming_back_does_not_hide_the_other_failing(bridge, start_bridge_agent):
    here, there = Proxy(bridge.source.rpc_url), Proxy(bridge.destination.rpc_url)
    try:
        agent = await start_bridge_agent(WETINK_RPC_31337=here.url, WETINK_RPC_31338=there.url)
        plan = await moving(agent, bridge)
        caller = await sign(agent, bridge, plan, until="swap")
        await caller.answer(await caller.open(), state="rejected")
        for failing in (there, here):
            failing.overrides["*"] = lambda _: rpc_error(-32005, "busy", 429)
            assert UNSURE in (await agent.status(plan))["message"]
            failing.overrides.clear()
        assert UNSURE not in (await agent.status(plan))["message"]
    finally:
        here.close()
        there.close()
