"""From one vault to another: in one transaction, or in two legs that can stop half-way."""

import pytest

from sandbox.abi import calldata
from sandbox.chain import ETHER
from tests.planner.config.editing import edited_config, with_vault
from tests.planner.venues.autopools.envelopes import (
    USDC,
    assert_as_promised,
    assert_halted,
    balances,
    changes,
    hold_shares,
    levels,
    promised,
    sign,
)
from tests.support.accounts.safe import Safe
from tests.support.agent import in_process_agent
from tests.support.caller import send

LOOSE = {"limit_not_enforced": "warn"}


async def move(agent, source="sbUSD", target="sbVault", **size):
    size = size or {"shares": "500"}
    plan = await agent.call("prepare_move", chain=31337, from_vault=source, to_vault=target, **size)
    # Whether a move pays for itself is advice, and no part of moving the money.
    return plan | {"warnings": [w for w in plan["warnings"] if w["code"] != "move_payback"]}


async def sign_exit(agent, chain, plan):
    caller = await agent.caller(plan)
    while not (await caller.view())["next_step"].startswith("then_"):
        await caller.sign_next(chain)
    return caller


async def test_between_autopools_of_one_asset_is_one_transaction(
    start_agent, world, chain, tmp_path
):
    at = chain.addresses
    pool, rewarder = chain.add_pool(at.usdc, "two")
    agent = await start_agent(WETINK_CONFIG=edited_config(world, tmp_path, with_vault("two", pool)))
    hold_shares(chain, 1000 * USDC)
    for size in ({"amount": "100"}, {"amount": "max"}):
        staked = chain.balance(rewarder, chain.owner)
        plan = await move(agent, target="two", **size)
        assert (plan["steps"][-1]["to"], len(plan["steps"]), plan["warnings"]) == (at.router, 2, [])
        moved = await changes(agent, chain, plan)
        moved[pool] = chain.balance(rewarder, chain.owner) - staked
        assert moved == promised(plan)
        assert chain.balance(pool, at.router) == 0


async def test_across_venues_and_assets(agent, chain):
    hold_shares(chain, 1000 * USDC)
    for source, target, warnings in [
        ("sbUSD", "sbETH", {}),
        ("sbETH", "sbVault", LOOSE),
        ("sbVault", "sbUSD", LOOSE),
    ]:
        plan = await move(agent, source, target, amount="max")
        await assert_as_promised(agent, chain, plan, warnings)


@pytest.mark.parametrize("bps", [100, -30])
async def test_a_rejected_deposit_resumes_with_what_the_exit_really_paid(environment, chain, bps):
    at, owner = chain.addresses, chain.owner
    hold_shares(chain, 1000 * USDC)
    cash = chain.balance(at.usdc, owner)
    async with in_process_agent(environment, {}) as agent:
        plan = await move(agent)
        chain.skew_redemption(at.usd_pool, bps=bps)
        caller = await sign_exit(agent, chain, plan)
        await caller.sign_next(chain)
        await caller.answer(await caller.open(), state="rejected")
        assert (await agent.outcome(plan))["outcome"] == "partial"
    paid = chain.balance(at.usdc, owner) - cash
    shares = chain.call(at.vault, "previewDeposit(uint256)", paid)
    assert (shares > promised(plan)[at.vault]) == (bps > 0)

    async with in_process_agent(environment, {}) as agent:
        agent.clock.ahead = 3 * 24 * 3600
        assert (await agent.status(plan))["status"] == "partial"
        assert await changes(agent, chain, plan) == {at.usdc: -paid, at.vault: shares}


async def test_an_exit_just_under_its_quote_needs_no_other_funds(agent, chain, owner):
    at = chain.addresses
    hold_shares(chain, chain.balance(at.usdc, owner))
    chain.skew_redemption(at.usd_pool, wei=-1)
    await sign(agent, chain, await move(agent))
    assert chain.balance(at.usdc, owner) == 0


async def test_a_reverted_deposit_is_partial_and_cancelling_says_where_the_money_is(agent, chain):
    at = chain.addresses
    hold_shares(chain, 1000 * USDC)
    before = balances(chain, chain.owner)
    plan = await move(agent)
    caller = await sign_exit(agent, chain, plan)
    await caller.sign_next(chain)
    opened = await caller.open()
    chain.send(at.vault, "setSkim(address,uint256)", at.dai, 1)
    await caller.answer(opened, hash=send(chain, opened["transaction"]))
    assert (await agent.outcome(plan))["outcome"] == "partial"

    cancelled = await agent.call("cancel_plan", plan_id=plan["plan_id"])
    after = balances(chain, chain.owner)
    assert before[at.usd_pool] - after[at.usd_pool] == 500 * ETHER
    assert cancelled["status"] == "cancelled"
    paid = (after[at.usdc] - before[at.usdc]) / USDC
    assert f"{paid} USDC, which stays in the wallet" in cancelled["message"]


async def test_a_payout_that_was_spent_meanwhile_stops_the_deposit(agent, chain, owner):
    usdc = chain.addresses.usdc
    hold_shares(chain, chain.balance(usdc, owner))
    caller = await sign_exit(agent, chain, await move(agent))
    chain.send(usdc, "transfer(address,uint256)", chain.stranger, USDC, sender=owner)
    view = await caller.view()
    assert (view["status"], view["next_step"]) == ("partial", None)
    assert view["warnings"][0]["message"].startswith("The withdrawal paid")


async def test_nothing_is_withdrawn_for_a_vault_that_would_refuse_it(agent, chain):
    hold_shares(chain, 1000 * USDC)
    chain.send(chain.addresses.eth_pool, "shutdown(uint8)", 1)
    await assert_halted(agent, await move(agent, target="sbETH"), "vault_shut_down")
    await assert_halted(agent, await move(agent, amount="1001"), "insufficient_balance")


async def test_a_half_done_move_is_not_done_again_unasked(agent, chain):
    hold_shares(chain, 1000 * USDC)
    plan = await move(agent, amount="50%")
    caller = await sign_exit(agent, chain, plan)
    again, deposit = await move(agent, amount="50%"), await agent.deposit("200", vault="sbVault")
    assert levels(again)["similar_plan"] == levels(deposit)["similar_plan"] == "review"
    assert "funds_moved" not in levels(await caller.view())
    await sign(agent, chain, deposit)
    assert levels(await caller.view())["funds_moved"] == "review"


async def test_a_move_that_cannot_finish_says_where_the_money_is(agent, chain):
    await sign(agent, chain, await agent.deposit("1000", vault="sbVault"))
    caller = await sign_exit(agent, chain, await move(agent, "sbVault", "sbUSD", amount="200"))
    chain.replace_router()
    view = await caller.view()
    assert (view["drift"]["kind"], view["terms"]) == ("changed", None)
    assert view["whereabouts"].endswith("200 USDC, now in the wallet.")
    assert "Stop here" in view["drift"]["text"]
    assert [figure["symbol"] for figure in view["figures"]] == ["USDC", "sbUSD"]


async def test_another_calls_payout_in_the_same_batch_is_not_carried(start_agent, chain):
    at, safe = chain.addresses, Safe(chain)
    agent = await start_agent(WETINK_OWNER=safe.address)
    for vault in ("sbUSD", "sbVault"):
        caller = await agent.caller(await agent.deposit("3000", vault=vault))
        safe.send((await caller.open(form="batch"))["batch"]["calls"])
        await caller.view()
    caller = await agent.caller(await move(agent, amount="200"))
    file = (await caller.open(form="safe_file"))["safe_file"]
    assert "part 1 of 2" in file["meta"]["description"]
    assert "sbVault" not in file["meta"]["description"]

    data = calldata("withdraw(uint256,address,address)", 2900 * USDC, safe.address, safe.address)
    ours = [{"to": each["to"], "data": each["data"]} for each in file["transactions"]]
    safe.send([*ours, {"to": at.vault, "data": "0x" + data.hex()}])
    view = await caller.view()
    assert (view["status"], view["figures"][0]["exact"]) == ("partial", "200 USDC")


async def test_an_unrelated_deposit_does_not_settle_the_second_leg(agent, chain):
    hold_shares(chain, 1000 * USDC)
    plan = await move(agent, amount="200")
    hold_shares(chain, 200 * USDC, chain.addresses.vault)
    assert (await agent.status(plan))["status"] == "prepared"
