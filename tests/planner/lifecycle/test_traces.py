"""What cannot be seen is never reported as nothing."""

from tests.planner.config.editing import edited_config, with_vault
from tests.planner.venues.autopools.envelopes import USDC, hold_shares, levels, sign
from tests.support.stories import pass_time


async def test_a_replaced_rewarder_that_only_a_plan_names_is_found(start_agent, chain):
    at, first = chain.addresses, await start_agent()
    await sign(first, chain, await first.deposit("1000"))
    # A store that release 0.1.0 wrote holds plans, and no list of rewarders.
    await first.tool_context.context.key_values.set("rewarders", "[]")
    chain.set_rewarder(at.usd_pool)
    agent = await start_agent()
    assert (await agent.call("get_positions"))["total"]["positions_usd"] == "1000"
    await sign(agent, chain, await agent.withdraw(amount="max"))
    assert chain.balance(at.usd_rewarder, chain.owner) == 0


async def test_shares_staked_for_a_vault_that_is_no_longer_listed_are_a_named_gap(
    start_agent, world, chain, tmp_path
):
    pool, rewarder = chain.add_pool(chain.addresses.usdc, "two")
    first = await start_agent(WETINK_CONFIG=edited_config(world, tmp_path, with_vault("two", pool)))
    await sign(first, chain, await first.deposit("1000", vault="two"))
    agent = await start_agent()
    held = await agent.call("get_positions")
    assert (held["total"]["complete"], held["total"]["positions_usd"]) == (False, None)
    assert f"two is staked in {rewarder}" in held["gaps"][0]["reason"]
    assert (await agent.call("checkup"))["needs_attention"] is not False


async def test_an_allowance_to_a_replaced_router_is_shown_and_revoked(agent, chain, owner):
    at = chain.addresses
    plan = await agent.deposit("1000")
    await (await agent.caller(plan)).sign_next(chain)
    await agent.call("cancel_plan", plan_id=plan["plan_id"])
    chain.replace_router()
    (left,) = (await agent.call("get_positions"))["allowances"]
    assert (left["spender"], left["decimal"]) == (at.router, "1000")
    await sign(agent, chain, await agent.call("prepare_revoke", chain=31337))
    assert chain.call(at.usdc, "allowance(address,address)", owner, at.router) == 0


async def test_a_vault_that_does_not_answer_is_not_nothing_to_claim_or_revoke(agent, chain):
    chain.rpc("anvil_setCode", chain.addresses.usd_pool, "0x")
    for tool in ("prepare_claim", "prepare_revoke"):
        assert (await agent.refused(tool, chain=31337))["code"] == "read_failed"


async def test_an_undated_call_is_never_said_to_have_moved_nothing(agent, chain):
    hold_shares(chain, 1000 * USDC, chain.addresses.vault)
    plan = await agent.withdraw(vault="sbVault", amount="200")
    await (await agent.caller(plan)).open()

    agent.clock.ahead = 3 * 60 * 60
    again = await agent.withdraw(vault="sbVault", amount="200")
    assert levels(again)["similar_plan"] == "review"
    caller = await agent.caller(again)
    await caller.answer(await caller.open(), state="rejected")

    pass_time(chain, 8 * 24 * 60 * 60)
    result = await agent.status(plan)
    assert result["status"] == "expired"
    assert "can still be mined" in result["message"]


async def test_a_zap_out_loses_no_more_than_its_slippage_in_all(agent, chain):
    hold_shares(chain, 1000 * USDC)
    plain = await agent.withdraw(shares="100")
    zap = await agent.withdraw(shares="100", token="DAI", slippage_bps=100)
    worth = int(plain["effects"][2]["expected"]["raw"]) * 10**12
    # The stand-in exchange keeps 5 basis points.
    assert int(zap["effects"][2]["at_least"]["raw"]) >= worth * (10_000 - 105) // 10_000
    refused = await agent.refused(
        "prepare_withdraw", chain=31337, vault="sbUSD", amount="50 DAI", token="DAI"
    )
    assert "in the vault's asset, USDC" in refused["message"]
