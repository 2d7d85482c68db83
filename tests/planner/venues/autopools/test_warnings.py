"""What stops a plan, what asks for a tick, and what is only said."""

import pytest

from planner.values import ZERO_ADDRESS
from sandbox.chain import ETHER, MULTICALL3, PLAY_USDC
from tests.planner.config.editing import edited_config, with_vault
from tests.planner.venues.autopools.envelopes import assert_halted, hold_shares, levels, raw, sign
from tests.support.fixtures import block_time

USDC = 10**6


async def assert_exit_is_open(agent, chain, code, vault="sbUSD"):
    plan = await agent.withdraw(vault=vault, amount="max")
    assert levels(plan) == ({code: "warn"} if code else {})
    await sign(agent, chain, plan)
    assert 0 <= PLAY_USDC - chain.balance(chain.addresses.usdc, chain.owner) <= 2


async def test_a_receiver_that_would_lose_the_money_halts(agent, chain):
    at = chain.addresses
    hold_shares(chain, 1000 * USDC)
    for receiver in (
        *(ZERO_ADDRESS, at.router, at.usd_pool, at.usd_rewarder, at.usdc),
        *(at.weth, at.eth_pool, at.system_registry, MULTICALL3),
    ):
        plan = await agent.withdraw(amount="10", receiver=receiver)
        await assert_halted(agent, plan, "receiver_unsafe")
    assert (await agent.withdraw(amount="10", receiver=chain.owner.lower()))["warnings"] == []


@pytest.mark.parametrize(
    ("code", "contract", "change", "argument"),
    [
        ("vault_shut_down", "usd_pool", "shutdown(uint8)", 1),
        ("vault_unlisted", "pool_registry", "removeVault(address)", None),
    ],
)
async def test_a_closed_pool_takes_nothing_and_still_pays_out(
    agent, chain, code, contract, change, argument
):
    at = chain.addresses
    hold_shares(chain, 1000 * USDC)
    chain.send(getattr(at, contract), change, argument or at.usd_pool)
    await assert_halted(agent, await agent.deposit("1000"), code)
    await assert_exit_is_open(agent, chain, code)


async def test_a_deprecated_pool_still_pays_out(start_agent, world, chain, tmp_path):
    hold_shares(chain, 1000 * USDC)
    deprecated = {'symbol = "sbUSD"': 'symbol = "sbUSD", deprecated = true'}
    agent = await start_agent(WETINK_CONFIG=edited_config(world, tmp_path, deprecated))
    await assert_halted(agent, await agent.deposit(), "vault_deprecated")
    await assert_exit_is_open(agent, chain, "vault_deprecated")


async def test_a_pool_that_the_config_does_not_list_still_pays_out(agent, chain):
    pool, _ = chain.add_pool(chain.addresses.usdc, "sbUSD")
    hold_shares(chain, 1000 * USDC, pool)
    await assert_halted(agent, await agent.deposit(vault=pool), "vault_unlisted")
    await assert_exit_is_open(agent, chain, "vault_unlisted", pool)

    for address in (chain.stranger, chain.addresses.usdc):
        refusal = await agent.refused("prepare_deposit", chain=31337, vault=address, amount="1")
        assert refusal["code"] == "not_a_vault"


async def test_in_a_pause_only_the_pool_itself_stops_an_exit(agent, chain):
    hold_shares(chain, 1000 * USDC)
    chain.send(chain.addresses.usd_pool, "setPaused(bool)", True)
    await assert_halted(agent, await agent.deposit(), "vault_paused")
    plan = await agent.withdraw(amount="max")
    assert levels(plan) == {"simulation_reverted": "halt", "vault_paused": "warn"}
    assert plan["simulation"]["reason"] == "the pool is paused"


async def test_slippage_levels(agent):
    for bps, warnings in [(0, {}), (100, {}), (101, {"high_slippage": "review"})]:
        plan = await agent.deposit(slippage_bps=bps)
        assert levels(plan) == warnings
        assert raw(plan, "receive", "at_least") == raw(plan, "receive") * (10_000 - bps) // 10_000
    assert levels(await agent.deposit(slippage_bps=500)) == {"high_slippage": "review"}
    for bps in (501, -1):
        arguments = {"chain": 31337, "vault": "sbUSD", "amount": "1", "slippage_bps": bps}
        assert (await agent.refused("prepare_deposit", **arguments))["code"] == "invalid_slippage"


async def test_a_valuation_is_stale_after_a_day(agent, chain):
    hold_shares(chain, 1000 * USDC)
    for hours, warnings in [(23, {}), (25, {"stale_valuation": "warn"})]:
        reported = block_time(chain) - hours * 3600
        chain.send(chain.addresses.usd_pool, "setOldestDebtReporting(uint256)", reported)
        assert levels(await agent.deposit()) == warnings
        assert levels(await agent.withdraw(amount="5")) == warnings


async def test_an_exit_cost_is_not_hidden_in_the_quote(agent, chain):
    hold_shares(chain, 1000 * USDC)
    for bps, level in [(30, None), (100, "warn"), (500, "review")]:
        chain.send(chain.addresses.usd_pool, "setExitCostBps(uint256)", bps)
        for size in ({"amount": "500"}, {"shares": "500"}):
            assert levels(await agent.withdraw(**size)) == (
                {"price_impact": level} if bps > 50 else {}
            )


@pytest.mark.parametrize(
    ("token", "code"), [("weth", "unexpected_effect"), ("usdc", "effect_mismatch")]
)
async def test_a_pool_that_takes_more_than_the_plan_names_halts(agent, chain, owner, token, code):
    pool, token = chain.addresses.usd_pool, getattr(chain.addresses, token)
    chain.send(token, "approve(address,uint256)", pool, ETHER, sender=owner)
    chain.send(pool, "setSkim(address,uint256)", token, 1)
    await assert_halted(agent, await agent.deposit(), code)


async def test_too_much_too_little_and_no_gas(agent, chain, owner):
    plan = await agent.deposit("100000000")
    await assert_halted(agent, plan, "insufficient_balance")
    assert ["whole tokens" in each["message"] for each in plan["warnings"]] == [True]

    hold_shares(chain, 1000 * USDC)
    for size in ({"amount": "1001"}, {"shares": "1000"}):
        await assert_halted(agent, await agent.withdraw(**size), "insufficient_balance")
    await assert_halted(agent, await agent.withdraw(shares="0.0000000001"), "amount_too_small")
    await assert_halted(agent, await agent.deposit("1" + "0" * 70), "vault_full")

    chain.rpc("anvil_setBalance", owner, "0x0")
    assert levels(await agent.deposit()) == {"low_gas": "warn"}


async def test_withdrawing_what_was_just_deposited_says_the_most_there_is(agent, chain):
    hold_shares(chain, 250 * USDC)
    (said,) = (await agent.withdraw(amount="250"))["warnings"]
    assert "is 249.999999 USDC" in said["message"]
    assert '"max"' in said["message"]
    assert "raw units" not in said["message"]
    assert (await agent.withdraw(amount="249.999999"))["warnings"] == []


async def test_force_needs_the_operator_and_a_tick_and_never_passes_a_revert(start_agent, chain):
    at = chain.addresses
    chain.send(at.pool_registry, "removeVault(address)", at.usd_pool)
    arguments = {"chain": 31337, "vault": "sbUSD", "amount": "100", "force": True, "stake": False}
    refusal = await (await start_agent()).refused("prepare_deposit", **arguments)
    assert refusal["code"] == "force_not_allowed"

    agent = await start_agent(WETINK_ALLOW_FORCE="true")
    await assert_halted(agent, await agent.deposit(), "vault_unlisted")
    plan = await agent.deposit(**arguments)
    assert levels(plan) == {"vault_unlisted": "review"}
    caller = await agent.caller(plan)
    assert "review_needed" in (await caller.post("open", **await caller.consent(ticked=[]))).text
    await sign(agent, chain, plan)
    assert chain.balance(at.usd_pool, chain.owner) == raw(plan, "receive")

    chain.send(at.eth_pool, "setPaused(bool)", True)
    plan = await agent.deposit("1", vault="sbETH", force=True)
    assert (plan["status"], levels(plan)["vault_paused"]) == ("halted", "review")


async def test_a_pool_with_no_rewarder_takes_unstaked_deposits(agent, chain):
    chain.send(chain.addresses.usd_pool, "setRewarder(address)", ZERO_ADDRESS)
    await assert_halted(agent, await agent.deposit(stake=True), "staking_unavailable")
    plan = await agent.deposit()
    assert (plan["warnings"], "staked" in plan["summary"]) == ([], False)


async def test_a_tokens_own_name_is_cleaned_and_cut(start_agent, world, chain, tmp_path):
    token = chain.deploy("Token", "Odd", "<script>\u202e\x00\n" + "x" * 200, 6)
    pool, _ = chain.add_pool(token, "odd")
    agent = await start_agent(WETINK_CONFIG=edited_config(world, tmp_path, with_vault("odd", pool)))
    (listed,) = (await agent.call("list_vaults", asset=token))["vaults"]
    assert listed["asset"] == "<script> " + "x" * 14 + "…"
