"""A node or Circle's service fails while the money is on its way, and the plan still ends."""

import pytest

from planner.chains.evm.verify.log_scan import OVERLAP_BLOCKS
from planner.venues.cctp.destinations.evm.side import SEARCH_AGAIN_SECONDS
from tests.planner.products.cash_out.stories import burned, journey
from tests.planner.products.cash_out.test_settling import assert_minted_once, assert_settling
from tests.support.proxy import Proxy, Raw
from tests.support.stories import codes


@pytest.fixture
def far_node(bridge):
    proxy = Proxy(bridge.destination.rpc_url)
    yield proxy
    proxy.close()


async def test_the_destination_and_then_circle_go_down(start_bridge_agent, bridge, far_node):
    agent = await start_bridge_agent(WETINK_RPC_31338=far_node.url)
    bridge.iris.hold_attestation = True
    plan, _ = await burned(agent, bridge)
    far_node.overrides["*"] = lambda _params: Raw(b"", 503)
    bridge.iris.forward()
    report = await assert_settling(agent, plan)
    assert (journey(report), codes(report)) == (["burned", "attested"], ["chain_unreachable"])

    bridge.iris.status = 503
    far_node.overrides.clear()
    await assert_minted_once(agent, bridge, plan)


async def test_an_outage_does_not_take_back_the_offer_to_mint(start_bridge_agent, bridge, far_node):
    agent = await start_bridge_agent(WETINK_RPC_31338=far_node.url)
    bridge.iris.forwarding = "fails"
    plan, _ = await burned(agent, bridge)
    await assert_settling(agent, plan)
    far_node.overrides["*"] = lambda _params: Raw(b"", 503)
    assert (await assert_settling(agent, plan))["next_action"]["tool"] == "request_signature"


async def test_a_mint_that_the_logs_once_missed_is_found(start_bridge_agent, bridge, far_node):
    agent = await start_bridge_agent(WETINK_RPC_31338=far_node.url)
    bridge.iris.forwarding, bridge.iris.omit_forward_hash = "stalls", True
    plan, _ = await burned(agent, bridge)
    far_node.overrides["eth_getLogs"] = lambda _params: []
    bridge.iris.forward()
    bridge.destination.rpc("anvil_mine", hex(OVERLAP_BLOCKS + 1))
    assert "hash to your agent" in (await assert_settling(agent, plan))["message"]

    far_node.overrides.clear()
    agent.clock.ahead = 2 * SEARCH_AGAIN_SECONDS
    await assert_minted_once(agent, bridge, plan)
