"""Approvals as they go in real life: edited in the wallet, and ahead of a lagging node."""

from sandbox.abi import calldata
from tests.support.caller import send
from tests.support.stories import APPROVE, codes, staked


async def approve_as_edited(agent, chain, amount):
    plan = await agent.deposit("1000")
    caller = await agent.caller(plan)
    opened = await caller.open()
    edited = "0x" + calldata(APPROVE, chain.addresses.router, amount).hex()
    await caller.answer(opened, hash=send(chain, opened["transaction"], data=edited))
    return plan, caller


async def test_an_approval_edited_down_stops_the_plan_until_the_person_says_go_on(agent, chain):
    plan, caller = await approve_as_edited(agent, chain, 400_000_000)
    view = await caller.view()
    assert (view["next_step"], codes(view)) == ("approve", ["approval_too_low", "approval_edited"])
    response = await caller.post("open", **await caller.consent(ticked=[]))
    assert response.json()["code"] == "review_needed"
    assert staked(chain) == 0
    await caller.sign_all(chain)
    assert (await agent.status(plan))["status"] == "confirmed"


async def test_an_approval_edited_up_is_reported_with_what_it_leaves(agent, chain):
    plan, caller = await approve_as_edited(agent, chain, 2**256 - 1)
    await caller.sign_all(chain)
    result = await agent.status(plan)
    assert (result["status"], codes(result)) == ("confirmed", ["approval_edited", "allowance_left"])
    assert all("unlimited USDC" in each["message"] for each in result["warnings"])


async def test_a_tail_on_the_calldata_is_accepted_and_reported(agent, chain):
    plan = await agent.deposit("1000")
    caller = await agent.caller(plan)
    await caller.sign_next(chain)
    opened = await caller.open()
    tag = b"wallet".hex() + "0600" + "8021" * 8
    send(chain, opened["transaction"], data=opened["transaction"]["data"] + tag)
    result = await agent.status(plan)
    assert (result["status"], codes(result)) == ("confirmed", ["calldata_suffix"])
    assert "24 bytes" in result["warnings"][0]["message"]


async def test_a_node_behind_the_receipt_does_not_ask_for_the_approval_again(
    start_agent, new_proxy, chain
):
    proxy = new_proxy()
    agent = await start_agent(WETINK_RPC_31337=proxy.url)
    plan = await agent.deposit("1000")
    caller = await agent.caller(plan)
    before = chain.rpc("eth_blockNumber")
    await caller.sign_next(chain)
    await agent.status(plan)
    stale_reads = [before, before]

    def lagging(params):
        return proxy.forward(
            "eth_call", [params[0], stale_reads.pop() if stale_reads else params[1]]
        )

    proxy.overrides["eth_call"] = lagging
    view = await caller.view()
    assert (view["next_step"], codes(view), stale_reads) == ("deposit", [], [])
