"""Routes between vaults and wallets, across a bridge and through a swap."""

from decimal import Decimal

from tests.planner.products.cash_out.stories import USDC, burns, invest, raw, usdc_of
from tests.planner.products.routes.stories import ACROSS, eth_shares, moving, sign, wallet
from tests.support.caller import send
from tests.support.proxy import Proxy, rpc_error
from tests.support.stories import codes
from webapp import console_plans


async def test_each_leg_spends_what_the_last_one_paid(bridge, bridge_agent):
    plan = await moving(bridge_agent, bridge)
    before, promise = wallet(bridge), plan["effects"][-1]
    assert plan["summary"].startswith("Move 958.")
    assert (
        "to sbETH on Sandbox 2, by a withdrawal, a bridge, a swap and a deposit" in plan["summary"]
    )
    assert codes(plan) == ["limit_not_enforced", "route_minimum", "move_payback"]
    # The slippage is the whole route's, and not each leg's.
    assert 10_000 - raw(promise["at_least"]) * 10_000 // raw(promise["expected"]) in (50, 51)
    assert [each["chain_id"] for each in plan["steps"] if each["data"]] == [31337]

    await sign(bridge_agent, bridge, plan)
    report = await bridge_agent.status(plan)
    assert report["message"].endswith("sbETH is now in your wallet on Sandbox 2.")
    assert [it["expected"]["symbol"] for it in report["moved"]] == ["sbVault", "sbETH"]
    assert [each["stage"] for each in report["journey"] if each["done"]] == (
        ["withdrawn", "burned", "attested", "minted", "swapped", "deposited"]
    )
    assert wallet(bridge) == before
    assert eth_shares(bridge.destination) == raw(report["moved"][-1]["actual"])
    assert eth_shares(bridge.destination) >= raw(promise["at_least"])


async def test_the_comparison_counts_every_leg_and_both_chains_gas(bridge, bridge_agent):
    invest(bridge.source, bridge.source.addresses.usd_pool, 1_000 * USDC)
    ask = ACROSS | {"from_vault": "sbUSD", "amount": "max"}
    plan = await bridge_agent.call("prepare_move", **ask)
    cost, gas = (Decimal(plan["comparison"][name]["decimal"]) for name in ("exit_cost", "gas"))
    bridged = await bridge_agent.call("quote_cash_out", chain=31337, to_chain=31338, amount="1000")
    fees, pool_fee = sum(raw(it["amount"]) for it in bridged["fees"]), USDC // 2
    assert fees + pool_fee - 1_000 <= cost * USDC < fees + 3 * pool_fee
    assert plan["comparison"]["summary"].endswith("in WETH, and rise or fall with its price.")
    assert gas > Decimal(plan["network_fee"]["decimal"]) * 3_000


async def test_it_counts_once_against_the_budget(bridge, with_policy):
    agent = await with_policy("daily_budget_usd = 1100\ntotal_exposure_usd = 1500")
    plan = await moving(agent, bridge)
    await sign(agent, bridge, plan)
    assert (await agent.status(plan))["status"] == "confirmed"
    assert round(Decimal((await agent.call("policy_status"))["budget"]["spent_usd"])) == 1000


async def test_no_gas_on_the_far_side_is_known_first(bridge, bridge_agent):
    bridge.destination.rpc("anvil_setBalance", bridge.destination.owner, "0x0")
    plan = await moving(bridge_agent, bridge)
    [said] = [each for each in plan["warnings"] if each["level"] == "review"]
    assert said["code"] == "low_gas"
    assert "0 ETH on Sandbox 2" in said["message"]


async def test_what_would_stop_the_far_side_halts_it_first(bridge, bridge_agent):
    there = bridge.destination
    there.uniswap.drain(there.addresses.usdc, there.addresses.weth)
    there.uniswap.drain(there.addresses.usdc, there.addresses.dai)
    plan = await moving(bridge_agent, bridge)
    assert (plan["status"], plan["url"]) == ("halted", None)


async def test_the_far_side_is_simulated_first(bridge, bridge_agent):
    there = bridge.destination
    there.send(there.addresses.usdc, "setBlacklisted(address,bool)", there.addresses.vault, True)
    plan = await moving(bridge_agent, bridge, to_vault="sbVault")
    assert plan["warnings"][0]["message"].startswith("This would fail on Sandbox 2: the token's")


async def test_a_fall_on_the_way_needs_a_new_yes(bridge, bridge_agent):
    plan, there = await moving(bridge_agent, bridge), bridge.destination
    before, caller = usdc_of(there), await bridge_agent.caller(plan)
    old = await caller.consent()
    await sign(bridge_agent, bridge, plan, until="then2_approve")
    there.uniswap.move_price(there.addresses.weth, there.addresses.usdc, 80)
    view = await caller.view()
    assert (view["drift"]["kind"], view["terms"]) == ("beyond", None)
    refused = await caller.post("open", **old | {"step": view["next_step"]})
    assert refused.json()["code"] == "price_moved"

    stopped = await bridge_agent.call("cancel_plan", plan_id=plan["plan_id"])
    held = (usdc_of(there) - before) / Decimal(USDC)
    assert stopped["message"] == (
        f"Stopped part of the way: {held} USDC stays in your wallet on Sandbox 2."
    )


async def test_a_step_sent_unseen_on_the_far_side_is_found(bridge, bridge_agent):
    plan, there = await moving(bridge_agent, bridge), bridge.destination
    before = wallet(bridge)
    caller = await sign(bridge_agent, bridge, plan, until="swap")
    send(there, (await caller.open())["transaction"])
    there.rpc("anvil_mine", hex(300))
    await bridge_agent.status(plan)
    await sign(bridge_agent, bridge, plan)
    assert (wallet(bridge), burns(bridge)) == (before, 1)


async def test_only_the_signing_chains_node_holds_up_a_prompt(bridge, start_bridge_agent):
    here, there = Proxy(bridge.source.rpc_url), Proxy(bridge.destination.rpc_url)
    try:
        agent = await start_bridge_agent(WETINK_RPC_31337=here.url, WETINK_RPC_31338=there.url)
        plan = await moving(agent, bridge)
        caller = await sign(agent, bridge, plan, until="swap")
        consent, opened = await caller.consent(), await caller.open()
        await caller.answer(opened, state="rejected")
        there.overrides["eth_getTransactionCount"] = lambda _: rpc_error(-32005, "busy", 429)
        assert (await caller.post("open", **consent)).json()["code"] == "search_failed"

        there.overrides.clear()
        here.overrides["*"] = lambda _: rpc_error(-32005, "busy", 429)
        assert (await caller.post("open", **consent)).status_code == 200
    finally:
        here.close()
        there.close()


async def test_a_reorg_on_the_far_side_takes_back_only_that_step(bridge, bridge_agent):
    plan, there = await moving(bridge_agent, bridge), bridge.destination
    before = wallet(bridge)
    await sign(bridge_agent, bridge, plan, until="swap")
    fork = there.rpc("evm_snapshot")
    await sign(bridge_agent, bridge, plan, until="then3_approve")
    there.rpc("evm_revert", fork)
    there.rpc("anvil_mine", "0x3")
    report = await bridge_agent.status(plan)
    assert [each["stage"] for each in report["journey"] if each["done"]][-1] == "minted"
    assert wallet(bridge)[4] == before[4]


async def test_a_deposit_from_another_chain_or_token(bridge, bridge_agent):
    here, there = bridge.source, bridge.destination
    before = usdc_of(here), usdc_of(there)
    plan = await bridge_agent.deposit("200", chain=31338, vault="sbVault", from_chain="Sandbox")
    await sign(bridge_agent, bridge, plan)
    assert (usdc_of(here), usdc_of(there)) == (before[0] - 200 * USDC, before[1])
    assert there.balance(there.addresses.vault, there.owner) >= raw(plan["effects"][-1]["at_least"])

    plan = await bridge_agent.deposit("0.1", vault="sbVault", token="ETH")
    await sign(bridge_agent, bridge, plan)
    assert (await bridge_agent.status(plan))["status"] == "confirmed"
    plan = await bridge_agent.withdraw(vault="sbVault", amount="max", token="DAI")
    dai = here.balance(here.addresses.dai, here.owner)
    await sign(bridge_agent, bridge, plan)
    assert round((here.balance(here.addresses.dai, here.owner) - dai) / 10**18) in (299, 300)
    assert usdc_of(here) == before[0] - 200 * USDC


async def test_with_no_way_there_it_says_so(bridge, start_bridge_agent):
    agent = await start_bridge_agent(WETINK_VENUES="autopools,erc4626,cctp")
    invest(bridge.source, bridge.source.addresses.vault, 10 * USDC)
    refusal = await agent.refused("prepare_move", **ACROSS, amount="5")
    assert refusal["code"] == "no_route"
    assert "turn USDC on Sandbox into WETH on Sandbox 2" in refusal["message"]


async def test_a_half_done_route_warns_of_its_last_leg_again(bridge, bridge_agent):
    plan = await moving(bridge_agent, bridge, to_vault="sbVault")
    await sign(bridge_agent, bridge, plan, until="then2_approve")
    assert "similar_plan" in codes(await bridge_agent.deposit("7", chain=31338, vault="sbVault"))


async def test_two_routes_share_a_link_unless_they_share_money(bridge, bridge_agent):
    here, there = bridge.source, bridge.destination
    invest(here, here.addresses.usd_pool, 500 * USDC)
    first, before = await moving(bridge_agent, bridge), wallet(bridge)
    second = await bridge_agent.call(
        "prepare_move", **ACROSS | {"from_vault": "sbUSD"}, amount="max"
    )
    rival = await bridge_agent.withdraw(vault="sbVault", amount="600")
    refusal = await bridge_agent.refused(
        "group_plans", plan_ids=[first["plan_id"], rival["plan_id"]]
    )
    assert refusal["code"] == "same_money"

    group = await bridge_agent.call("group_plans", plan_ids=[first["plan_id"], second["plan_id"]])
    for plan in (first, second):
        await sign(bridge_agent, bridge, plan, until="then2_approve")
    for plan in (second, first):
        await sign(bridge_agent, bridge, plan)
    assert (await bridge_agent.status(group))["status"] == "confirmed"
    assert wallet(bridge) == before
    assert eth_shares(there) >= sum(raw(it["effects"][-1]["at_least"]) for it in (first, second))


async def test_a_route_under_way_keeps_its_room_in_the_vault(bridge, with_policy):
    agent, ask = (
        await with_policy("vault_exposure_usd = 1500"),
        {"chain": 31338, "from_chain": 31337},
    )
    first = await agent.deposit("1000", vault="sbVault", **ask)
    await sign(agent, bridge, first, until="then_approve")
    assert "policy_vault_exposure" in codes(await agent.deposit("900", vault="sbVault", **ask))
    await sign(agent, bridge, first)
    assert (await agent.status(first))["status"] == "confirmed"


async def test_money_that_has_gone_is_not_said_to_be_there(bridge, bridge_agent):
    plan, there = await moving(bridge_agent, bridge), bridge.destination
    caller = await sign(bridge_agent, bridge, plan, until="then2_approve")
    there.send(
        there.addresses.usdc, "transfer(address,uint256)", there.stranger, USDC, sender=there.owner
    )
    await caller.view()
    report = await bridge_agent.status(plan)
    assert ("may have left it" in report["message"], codes(report)) == (True, ["funds_moved"])
    stopped = await bridge_agent.call("cancel_plan", plan_id=plan["plan_id"])
    assert stopped["message"].endswith("and may have left it.")


async def test_another_receiver_is_named(bridge, bridge_agent):
    here = bridge.source
    invest(here, here.addresses.vault, 10 * USDC)
    ask = {"vault": "sbVault", "amount": "max", "token": "DAI", "receiver": here.stranger}
    assert f"to {here.stranger}, by" in (await bridge_agent.withdraw(**ask))["summary"]


async def test_a_leg_that_a_reorg_undid_under_a_later_one_is_named(bridge, bridge_agent):
    plan, here = await moving(bridge_agent, bridge), bridge.source
    at, fork = here.addresses, here.rpc("evm_snapshot")
    caller = await sign(bridge_agent, bridge, plan, until="burn")
    opened = await caller.open()
    here.rpc("evm_revert", fork)
    here.rpc("anvil_mine", "0x4")
    here.send(at.usdc, "approve(address,uint256)", at.messenger, 10**12, sender=here.owner)
    here.send(at.usdc, "approve(address,uint256)", here.stranger, 0, sender=here.owner)
    await caller.answer(opened, hash=send(here, opened["transaction"]))
    while (await bridge_agent.status(plan))["status"] == "settling":
        pass
    released = [each["release_key"] for each in (await caller.view())["attempts"]]
    assert codes(await caller.view(released=released))[0] == "step_undone"


async def test_the_console_lists_a_route_at_each_stage(bridge, bridge_agent):
    plan, context = await moving(bridge_agent, bridge), bridge_agent.tool_context.context
    await sign(bridge_agent, bridge, plan, until="swap")
    [row] = (await console_plans.waiting(context))["plans"]
    assert "is now in your wallet on Sandbox 2" in str(row)
    await sign(bridge_agent, bridge, plan)
    [row] = (await console_plans.signed(context))["plans"]
    moved = [(each["label"], each["actual"].split()[1]) for each in row["moved"]]
    assert (moved, row["fee"].count("ETH")) == ([("Paid", "sbVault"), ("Received", "sbETH")], 2)


async def test_a_public_server_checks_the_far_sides_vault_too(bridge, bridge_agent, monkeypatch):
    there, context = bridge.destination, bridge_agent.tool_context.context
    unlisted = there.add_vault("PlainVault", there.addresses.usdc, "mine")
    monkeypatch.setattr(type(context.settings), "anonymous", True)
    assert "not_listed" in codes(await moving(bridge_agent, bridge, to_vault=unlisted))
