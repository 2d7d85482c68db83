"""How many requests wait on one another between a receipt and the end of a wait."""

import asyncio

import pytest

from planner.lifecycle.follow import POLL_SECONDS
from tests.support.caller import send
from tests.support.proxy import round_trips
from tests.support.stories import approve_ahead

# Requests that are sent together must overlap in the proxy, even on a busy machine.
DELAY = 0.4


@pytest.mark.parametrize(
    ("told", "approves", "trips"), [(True, False, 2), (False, False, 2), (False, True, 3)]
)
async def test_round_trips_after_the_poll(start_agent, new_proxy, chain, told, approves, trips):
    proxy = new_proxy()
    agent = await start_agent(WETINK_RPC_31337=proxy.url)
    follower = agent.tool_context.follower
    if not approves:
        approve_ahead(chain)
    plan = await agent.deposit()
    caller = await agent.caller(plan)
    if approves:
        send(chain, (await caller.open())["transaction"])
        await agent.status(plan)
    opened = await caller.open()
    chain.rpc("evm_setAutomine", False)
    tx_hash = send(chain, opened["transaction"])
    if told:
        await caller.answer(opened, hash=tx_hash)
    await agent.status(plan)

    # The block comes as the next poll arrives.
    def mine_first(params):
        proxy.overrides.clear()
        chain.rpc("evm_mine")
        proxy.delay = DELAY
        return proxy.forward("eth_call", params)

    proxy.overrides["eth_call"] = mine_first
    while (await follower.refresh(plan["plan_id"], POLL_SECONDS)).plan.is_pending:  # noqa: ASYNC110
        await asyncio.sleep(POLL_SECONDS / 4)

    poll = max(at for at, each in enumerate(proxy.seen) if each.params[-1:] == ["latest"])
    assert round_trips(proxy.seen[poll + 1 :]) == trips, proxy.seen[poll:]
    assert (await agent.status(plan))["status"] == "confirmed"
