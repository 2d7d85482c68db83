"""Fills a store through the tools and the pages' routes: every kind of plan, and every state."""

from pathlib import Path
from typing import Any

from planner import registry
from planner.core.plan import PLAN_SECONDS
from planner.lifecycle.linking import link_owner
from planner.products.saved_receivers import save_receiver
from sandbox.config import add_solana, add_starknet
from sandbox.solana.chain import start_solana
from sandbox.solana.pnl.api import open_pnl
from sandbox.starknet.chain import start_starknet
from sandbox.starknet.circle import open_circle
from sandbox.world import LocalChain, Sandbox
from scripts.freeze_release.other_families import on_solana, on_starknet
from tests.planner.venues.polymarket.stories import done, order
from tests.planner.venues.x402.stories import buy
from tests.support.accounts.odd import OddAccount
from tests.support.agent import Agent, in_process_agent
from tests.support.caller import Caller, send
from tests.support.groups import grouped, page_of
from tests.support.hosting import hosted_node
from tests.support.members import Key
from tests.support.oauth import signed_in_agent
from tests.support.sellers import start_seller
from tests.support.stories import approve_ahead, pass_time

# anvil calls a block final once it is this deep.
FINAL_BLOCKS = 70
# Longer than the stories put the chain's clock forward.
UNSEARCHED_SECONDS = 900


async def live_through(world: Sandbox, variables: dict[str, str], scratch: Path) -> int:
    """Returns the time by Wetink's clock at the end."""
    home = world.chains[0]
    with (
        start_solana() as solana,
        open_pnl(solana) as pnl,
        start_starknet() as starknet,
        open_circle(starknet, world.services.bridge),
        start_seller(home) as seller,
    ):
        config = Path(seller.config(world.config, scratch)["WETINK_CONFIG"])
        add_solana(config, home, solana, pnl.url)
        add_starknet(config, home, starknet.rpc_url)
        venues = ",".join(registry.BUILT_IN)
        variables = variables | {"WETINK_CONFIG": str(config), "WETINK_VENUES": venues}
        await _finished(world, variables)
        await _account(home, variables)
        async with in_process_agent(variables | {"WETINK_OWNER": ""}, {}) as agent:
            await link_owner(agent.tool_context.context, world.owner)
            await agent.tool_context.context.connections.link(home.attester, "spare")
            await on_solana(agent, pnl)
            await on_starknet(agent, home, starknet)
            await _watches(agent)
            world.services.bridge.hold_attestation = True
            await _cash_out(agent, home, "20")
            await _unfinished(agent, home)
            return agent.tool_context.context.plans.now()


async def _finished(world: Sandbox, variables: dict[str, str]) -> None:
    home = world.chains[0]
    async with in_process_agent(variables, {}) as agent:
        agent.clock.ahead = -2 * PLAN_SECONDS
        # It needs a review, so no calldata leaves that would have to be searched for.
        expiring = await agent.deposit("1", slippage_bps=200)
        agent.clock.ahead = 0
        await agent.status(expiring)
        await _vaults(agent, home)
        await _cash_out(agent, home, "50")
        world.services.bridge.forward()
        await agent.outcome((await agent.call("list_plans", limit=1))["plans"][0])
        await _payments(agent, home)
        await _route(agent, world)
        await agent.call("get_earnings")
    odd = OddAccount(home)
    async with in_process_agent(variables | {"WETINK_OWNER": odd.address}, {}) as agent:
        plan = await agent.deposit("7")
        opened = await (await agent.caller(plan)).open(form="batch")
        await agent.report(plan, [odd.send(call) for call in opened["batch"]["calls"]])
        home.rpc("anvil_mine", FINAL_BLOCKS, 0)
        await agent.status(plan)
    async with in_process_agent(variables, {}) as agent:
        await _markets(agent, world)


async def _account(chain: LocalChain, variables: dict[str, str]) -> None:
    person = chain.owner, Key(chain, chain.owner).sign_text
    async with (
        hosted_node(variables | {"WETINK_OAUTH": "on", "WETINK_PORT": "0"}) as node,
        signed_in_agent(node.origin, *person) as agent,
    ):
        plan = await agent.deposit("11")
        await (await agent.caller(plan)).sign_all(chain)
        await agent.outcome(plan)
        await agent.call("set_watch", when="price_above", target="rain Yes", level="0.9")
        await node.stop()


async def _vaults(agent: Agent, chain: LocalChain) -> None:
    async def signed(tool: str, **arguments: object) -> None:
        plan = await agent.call(tool, chain=chain.chain_id, **arguments)
        await (await agent.caller(plan)).sign_all(chain)

    await save_receiver(
        agent.tool_context.context, "Zo\u00eb", chain.stranger, chain.chain_id, "usdc", "5"
    )
    await save_receiver(agent.tool_context.context, "Savings", chain.attester, chain.chain_id)
    await signed("prepare_deposit", vault="sbUSD", amount="1000")
    await signed("prepare_deposit", vault="sbUSD", amount="30", token="DAI")
    pass_time(chain, 60)
    await signed("prepare_claim")
    await signed("prepare_swap", sell="DAI", buy="ETH", amount="30")
    await signed("prepare_unstake", vault="sbUSD", shares="500")
    await signed("prepare_stake", vault="sbUSD", shares="100")
    await signed("prepare_withdraw", vault="sbUSD", amount="10", receiver="Zo\u00eb")
    approve_ahead(chain)
    await signed("prepare_revoke")
    await agent.call("checkup")


async def _cash_out(agent: Agent, chain: LocalChain, amount: str) -> None:
    plan = await agent.call("prepare_cash_out", chain=31337, to_chain=31338, amount=amount)
    await (await agent.caller(plan)).sign_all(chain)


async def _payments(agent: Agent, chain: LocalChain) -> None:
    here = {"chain": chain.chain_id}
    payments = [{"receiver": "Zo\u00eb", "amount": "6"}, {"receiver": "Savings", "amount": "7"}]
    plans = [
        await agent.call("prepare_send", **here, token="USDC", payments=payments),
        await agent.call("prepare_send", **here, token="ETH", amount="0.1", receiver="Savings"),
    ]
    await grouped(agent, *plans)
    for plan in plans:
        await page_of(agent, plan).sign_all(chain)
    await buy(agent, chain)


async def _route(agent: Agent, world: Sandbox) -> None:
    here, there = world.chains
    ask = {"from_vault": "sbUSD", "to_chain": there.chain_id, "to_vault": "sbETH"}
    plan = await agent.call("prepare_move", chain=here.chain_id, amount="60", **ask)
    page = page_of(agent, plan)
    while (view := await page.view())["chain"]["id"] == here.chain_id:
        await (page.sign_next(here) if view["signable"] else agent.status(plan))
    await page.sign_all(there)


async def _watches(agent: Agent) -> None:
    deposit = {"chain": 31337, "vault": "sbUSD", "amount": "200"}
    weekly = {"schedule": "0 9 * * MON", "time_zone": "Europe/Berlin"}
    await agent.call("set_watch", **weekly, request="prepare_deposit", arguments=deposit)
    made = await agent.call("set_watch", when="stop_loss", target="rain Yes", level="0.1")
    await agent.call("set_watch", when="price_below", target="rain Yes", level="0.2")
    await agent.call("delete_watch", watch_id=made["watch"]["watch_id"])


async def _markets(agent: Agent, world: Sandbox) -> None:
    async def signed(tool: str, **arguments: object) -> None:
        await done(agent, world.chains[1], tool, **arguments)

    await signed("prepare_market_transfer", direction="fund", amount="100")
    await signed("prepare_order", **order("cup", amount="10"))
    await signed("prepare_order", **order("cup", side="sell", shares="6"))
    await signed("prepare_order", **order(shares="10", price="0.4"))
    await signed("prepare_cancel_orders", market="rain")
    await signed("prepare_outcome_action", market="cup", action="split", amount=20)
    await signed("prepare_outcome_action", market="cup", action="merge", amount=5)
    world.markets.resolve("cup", "No")
    await signed("prepare_outcome_action", market="cup", action="redeem")
    await signed("prepare_market_transfer", direction="cash_out", amount="5")
    await signed("prepare_order", **order(shares="11", price="0.41"))
    await signed("prepare_order", **order(amount="5"))
    await agent.call("paper_order", **order(amount="5"))


async def _unfinished(agent: Agent, chain: LocalChain) -> None:
    async def asked(amount: str) -> tuple[dict[str, Any], Caller, dict[str, Any]]:
        plan = await agent.deposit(amount)
        caller = await agent.caller(plan)
        return plan, caller, await caller.open()

    await agent.deposit("2")
    await agent.deposit("99999999")
    await agent.call("cancel_plan", plan_id=(await agent.deposit("3"))["plan_id"])

    vaults = {"from_vault": "sbUSD", "to_vault": "sbVault"}
    move = await agent.call("prepare_move", chain=chain.chain_id, shares="40", **vaults)
    caller = await agent.caller(move)
    while (await agent.status(move))["status"] != "partial":
        await caller.sign_next(chain)

    approve_ahead(chain)
    _, caller, opened = await asked("4")
    await caller.answer(opened, state="rejected")
    plan, _, opened = await asked("5")
    await agent.report(plan, [send(chain, opened["transaction"], gas=hex(45_000))])
    await asked("6")
    plan, caller, opened = await asked("8")
    chain.rpc("evm_setAutomine", False)
    await caller.answer(opened, hash=send(chain, opened["transaction"]))
    await agent.status(plan)

    agent.clock.ahead = UNSEARCHED_SECONDS - PLAN_SECONDS
    await agent.deposit("9")
    agent.clock.ahead = UNSEARCHED_SECONDS + 1
    await agent.call("list_plans")
