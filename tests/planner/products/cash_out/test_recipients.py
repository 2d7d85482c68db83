"""Who is at the address on the other chain, with Safe's own contracts."""

from eth_utils import to_hex

from planner.chains.evm.abi.codec import Function
from tests.planner.products.cash_out.stories import ROUTE, USDC, burns, usdc_of
from tests.support.accounts.safe import Safe
from tests.support.stories import codes


async def test_a_safe_is_its_owner_only_with_the_same_signers(start_bridge_agent, bridge):
    safe = Safe(bridge.source)
    agent = await start_bridge_agent(WETINK_OWNER=safe.address)

    async def prepared():
        return await agent.call("prepare_cash_out", **ROUTE, amount="500")

    assert codes(await prepared()) == ["wallet_missing"]
    twin = Safe(bridge.destination, twin_of=safe)
    plan = await prepared()
    assert (plan["status"], codes(plan)) == ("prepared", [])

    caller, before = await agent.caller(plan), usdc_of(bridge.destination, safe.address)
    safe.send((await caller.open(form="safe_file"))["safe_file"]["transactions"])
    assert (await agent.status(plan))["status"] == "confirmed"
    arrived = usdc_of(bridge.destination, safe.address) - before
    assert (burns(bridge), arrived) == (1, int(plan["breakdown"]["least_received"]["raw"]))
    assert usdc_of(bridge.source, safe.address) == 9_500 * USDC

    lower = to_hex(Function("changeThreshold(uint256)").encode(1))
    twin.send([{"to": twin.address, "data": lower}])
    assert codes(await prepared())[0] == "wallet_differs"


async def test_another_receiver_is_offered_the_way_through_the_owner(bridge_agent, bridge):
    stranger = bridge.source.stranger
    plan = await bridge_agent.call("prepare_cash_out", **ROUTE, amount="500", receiver=stranger)
    assert (plan["status"], "mint_not_credited" in codes(plan)) == ("halted", True)
    offer = plan["alternative"]
    instead = await bridge_agent.call(offer["tool"], **offer["arguments"])
    assert (instead["warnings"], instead["effects"][-1]["party"]) == ([], bridge.source.owner)


async def test_an_owner_with_no_gas_on_the_destination_is_told(bridge_agent, bridge):
    async def said(tool="prepare_cash_out", **more):
        result = await bridge_agent.call(tool, **ROUTE, amount="500", **more)
        return [(w["level"], w["message"]) for w in result["warnings"] if "gas" in w["code"]]

    assert await said() == []
    for balance, has in (("0x0", "has no ETH"), ("0x1", "has too little ETH")):
        bridge.destination.rpc("anvil_setBalance", bridge.source.owner, balance)
        ((level, message),) = await said()
        assert (level, f"{has} on {bridge.destination.name}" in message) == ("info", True)
    assert await said("quote_cash_out") == [(level, message)]
    assert await said(receiver=bridge.source.stranger) == []
