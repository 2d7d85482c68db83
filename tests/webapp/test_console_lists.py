"""The console's two lists and `list_plans`: filtered first, paged back, and never held up."""

import asyncio
from decimal import Decimal

from planner.core.plan import PLAN_SECONDS
from planner.store.tables import plans
from sandbox.chain import ETHER
from tests.planner.venues.autopools.envelopes import USDC, hold_shares, promised, sign
from tests.support.history import copy_into_the_past
from tests.support.proxy import rpc_error
from tests.support.stories import asked_deposit
from webapp import console_plans


async def copies(context, plan, count):
    def work(connection):
        copy_into_the_past(connection.connection.driver_connection, [plan["plan_id"]], count)

    await context.database.write(work)


async def every_page(listing, context):
    pages = [await listing(context)]
    while older := pages[-1]["older"]:
        pages.append(await listing(context, older))
    return [[row["id"] for row in page["plans"]] for page in pages]


async def test_no_run_of_drafts_buries_a_signed_or_half_done_plan(start_agent, chain):
    earlier = await start_agent(WETINK_DATABASE_URL="", WETINK_OWNER=chain.stranger)
    theirs = await earlier.deposit("5")
    await sign(earlier, chain, theirs)
    agent = await start_agent(WETINK_DATABASE_URL="")
    context = agent.tool_context.context
    hold_shares(chain, 100 * USDC, chain.addresses.vault)
    vaults = {"from_vault": "sbVault", "to_vault": "sbUSD"}
    move = await agent.call("prepare_move", chain=31337, amount="50", **vaults)
    await (await agent.caller(move)).sign_next(chain)
    await agent.status(move)
    await copies(context, theirs, 9)

    offered, cancelled = await agent.deposit("6"), await agent.deposit("7")
    await agent.link(offered)
    await agent.call("cancel_plan", plan_id=cancelled["plan_id"])
    await copies(context, cancelled, 110)
    await copies(context, offered, 24)
    asked, _, _ = await asked_deposit(agent, chain)
    # They are all newer than what was signed, and a coarse clock gave them one time.
    unsigned = plans.update().where(plans.c.unsigned_until.is_not(None)).values(created_ns=2**62)
    await context.database.write(lambda connection: connection.execute(unsigned))

    signed = await every_page(console_plans.signed, context)
    assert [len(page) for page in signed] == [5, 5, 1]
    assert signed[0][:2] == [move["plan_id"], theirs["plan_id"]]
    waiting = await every_page(console_plans.waiting, context)
    assert [len(page) for page in waiting] == [11, 10, 6]
    assert (waiting[0][0], waiting[-1][-1]) == (move["plan_id"], asked["plan_id"])
    assert len({each for page in waiting for each in page}) == 27
    gone = await console_plans.signed(context, "plan_gone")
    assert (gone["before"], gone["plans"][0]["id"]) == (None, move["plan_id"])

    first = await agent.call("list_plans", status="cancelled", limit=100)
    last = first["plans"][-1]["plan_id"]
    rest = await agent.call("list_plans", status="cancelled", limit=100, before=last)
    assert (first["more"], rest["more"]) == (True, False)
    assert len({each["plan_id"] for each in first["plans"] + rest["plans"]}) == 111
    assert (await agent.refused("list_plans", before="plan_gone"))["code"] == "unknown_plan"


async def test_the_signed_list_does_not_wait_for_a_hanging_node(
    start_agent, new_proxy, chain, monkeypatch
):
    proxy = new_proxy()
    agent = await start_agent(WETINK_RPC_31337=proxy.url)
    await sign(agent, chain, await agent.deposit())
    proxy.overrides["*"] = proxy.hang
    monkeypatch.setattr(console_plans, "SLOW_SECONDS", 0.2)
    agent.clock.ahead = console_plans.FINALITY_SECONDS

    # Well before the node's own time-out, or the background's next look unprompted.
    async with asyncio.timeout(8):
        while True:
            (row,) = (await console_plans.signed(agent.tool_context.context))["plans"]
            if row["notes"]:
                break
            await asyncio.sleep(0.1)
    assert row["status"] == "confirmed"
    assert row["notes"] == ["This may be behind the chain. The node is slow to answer."]


async def test_an_eth_deposit_and_withdrawal_show_their_amounts(agent, chain):
    async def moved(plan):
        await sign(agent, chain, plan)
        rows = (await console_plans.signed(agent.tool_context.context))["plans"][0]["moved"]
        return [(each["actual"], each["promised"]) for each in rows]

    in_eth = {"vault": "sbETH", "token": "ETH"}
    assert (await moved(await agent.deposit("1.5", **in_eth)))[0] == ("1.5 ETH", None)
    assert (await moved(await agent.withdraw(amount="0.25", **in_eth)))[1] == ("0.25 ETH", None)

    plan = await agent.withdraw(shares="0.5", **in_eth)
    paid = Decimal(max(promised(plan).values()) * 10**6 // ETHER).scaleb(-6).normalize()
    actual, promise = (await moved(plan))[1]
    assert (actual, promise.startswith("at least 0.")) == (f"about {paid} ETH", True)


async def test_a_draft_that_may_have_been_sent_by_hand_is_in_the_signed_list(
    start_agent, new_proxy
):
    proxy = new_proxy()
    agent = await start_agent(WETINK_RPC_31337=proxy.url)
    plan = await agent.deposit()
    assert (await console_plans.signed(agent.tool_context.context))["plans"] == []
    proxy.overrides["*"] = lambda _: rpc_error(-32000, "down")
    agent.clock.ahead = PLAN_SECONDS + 1
    (row,) = (await console_plans.signed(agent.tool_context.context))["plans"]
    assert (row["id"], row["status"]) == (plan["plan_id"], "unknown")
