"""Deposits and withdrawals, signed on anvil, with the balances read back."""

import pytest

from sandbox.chain import ETHER, PLAY_USDC, PLAY_WETH
from tests.planner.config.editing import edited_config
from tests.planner.venues.autopools.envelopes import effect, hold_shares, levels, raw, sign

USDC = 10**6


def held(chain, who=None):
    """USDC, shares in the wallet, and staked shares."""
    at = chain.addresses
    return [chain.balance(t, who or chain.owner) for t in (at.usdc, at.usd_pool, at.usd_rewarder)]


def allowance(chain, token):
    return chain.call(token, "allowance(address,address)", chain.owner, chain.addresses.router)


@pytest.mark.parametrize("stake", [None, False])
async def test_an_ordinary_deposit_raises_nothing_and_pays_what_it_says(agent, chain, stake):
    at = chain.addresses
    shares = chain.call(at.usd_pool, "previewDeposit(uint256)", 1000 * USDC)
    plan = await agent.deposit("1000", stake=stake)

    assert (plan["status"], plan["warnings"]) == ("prepared", [])
    assert plan["simulation"] == {"status": "passed", "effects_checked": True, "reason": None}
    assert [step["to"] for step in plan["steps"]] == [at.usdc, at.router]
    assert raw(plan, "allowance", "at_most") == raw(plan, "spend", "at_most") == 1000 * USDC
    assert raw(plan, "receive") == shares
    assert raw(plan, "receive", "at_least") == shares * 9950 // 10_000
    assert ("staked" in plan["summary"]) == (stake is None)

    await sign(agent, chain, plan)
    where = [0, shares] if stake is None else [shares, 0]
    assert held(chain) == [PLAY_USDC - 1000 * USDC, *where]
    assert held(chain, at.router) == [0, 0, 0]
    assert allowance(chain, at.usdc) == 0


async def test_an_eighteen_decimal_pool_there_and_back(agent, chain, owner):
    at = chain.addresses
    plan = await agent.deposit("1.000000000000000001", vault="sbETH")
    await sign(agent, chain, plan)
    assert chain.balance(at.weth, owner) == PLAY_WETH - ETHER - 1
    assert chain.balance(at.eth_rewarder, owner) == raw(plan, "receive")

    await sign(agent, chain, await agent.withdraw(vault="sbETH", amount="max"))
    assert 0 <= PLAY_WETH - chain.balance(at.weth, owner) <= 2
    assert chain.balance(at.eth_rewarder, owner) == chain.balance(at.eth_pool, owner) == 0


async def test_withdrawals_unstake_only_what_the_wallet_lacks(agent, chain):
    wallet = hold_shares(chain, 300 * USDC)
    await sign(agent, chain, await agent.deposit("1000"))
    cash, _, staked = held(chain)

    plan = await agent.withdraw(shares="100")
    assert plan["warnings"] == []
    await sign(agent, chain, plan)
    cash, wallet = cash + raw(plan, "receive"), wallet - 100 * ETHER
    assert held(chain) == [cash, wallet, staked]

    plan = await agent.withdraw(amount="400.000001")
    await sign(agent, chain, plan)
    most, burnt = raw(plan, "spend", "at_most"), raw(plan, "spend")
    cash, wallet, staked = cash + 400 * USDC + 1, most - burnt, staked - (most - wallet)
    assert held(chain) == [cash, wallet, staked]

    plan = await agent.withdraw(amount="50%")
    await sign(agent, chain, plan)
    left = wallet + staked - (wallet + staked) // 2
    assert held(chain) == [cash + raw(plan, "receive"), 0, left]

    await sign(agent, chain, await agent.withdraw(shares="ALL"))
    assert held(chain)[1:] == [0, 0]
    assert 0 <= PLAY_USDC - held(chain)[0] <= 5
    assert held(chain, chain.addresses.router) == [0, 0, 0]
    assert (await agent.refused("prepare_withdraw", chain=31337, vault="sbUSD", amount="max"))[
        "code"
    ] == "insufficient_balance"


async def test_nearly_everything_by_amount_asks_for_no_more_shares_than_are_held(agent, chain):
    shares = hold_shares(chain, 1000 * USDC)
    plan = await agent.withdraw(amount="999.99")
    assert raw(plan, "spend", "at_most") == shares
    await sign(agent, chain, plan)
    assert held(chain)[0] == PLAY_USDC - 10_000


async def test_another_receiver_needs_review_and_gets_the_money(agent, chain):
    hold_shares(chain, 1000 * USDC)
    plan = await agent.withdraw(amount="250", receiver=chain.stranger.lower())
    assert levels(plan) == {"receiver_not_owner": "review"}
    assert [step["data"] for step in plan["steps"]] == [None, None]
    assert effect(plan, "receive")["party"] == chain.stranger
    assert chain.stranger in plan["summary"]

    await sign(agent, chain, plan)
    assert held(chain, chain.stranger)[0] == PLAY_USDC + 250 * USDC
    assert held(chain)[0] == PLAY_USDC - 1000 * USDC


async def test_a_token_that_wants_zero_first_is_reset(start_agent, world, chain, owner, tmp_path):
    at = chain.addresses
    flagged = {"decimals = 6": "decimals = 6, approve_zero_first = true"}
    agent = await start_agent(WETINK_CONFIG=edited_config(world, tmp_path, flagged))
    assert len((await agent.deposit("10"))["steps"]) == 2
    chain.send(at.usdc, "approve(address,uint256)", at.router, 10 * USDC, sender=owner)
    assert len((await agent.deposit("10"))["steps"]) == 1

    plan = await agent.deposit("1000")
    assert plan["warnings"] == []
    hashes = await sign(agent, chain, plan)
    sent = [chain.rpc("eth_getTransactionByHash", each)["input"] for each in hashes]
    assert [int(data[-64:], 16) for data in sent[:-1]] == [0, 1000 * USDC]
    assert held(chain) == [PLAY_USDC - 1000 * USDC, 0, raw(plan, "receive")]
