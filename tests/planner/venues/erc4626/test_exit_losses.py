"""Yearn V3, where whoever leaves bears what the vault loses in paying them."""

from tests.planner.venues.autopools.envelopes import USDC, levels, raw, sign
from tests.planner.venues.erc4626.plain_vaults import halt, held_vault, usdc
from tests.support.caller import send


async def test_a_unit_of_rounding_does_not_refuse_a_withdrawal(agent, chain):
    vault = held_vault(chain, "StrategyVault")
    plan = await agent.withdraw(vault=vault, amount="333.333333")
    assert "halt" not in levels(plan).values(), plan["warnings"]
    assert raw(plan, "receive", "at_least") == 333_299_999
    assert "losing at most 0.01%" in plan["steps"][0]["description"]
    before = usdc(chain)
    await sign(agent, chain, plan)
    assert usdc(chain) - before == 333_333_332
    assert (await agent.status(plan))["warnings"] == []

    exact = await agent.withdraw(vault=vault, amount="100", slippage_bps=0)
    assert "would lose more in paying it than this plan allows" in halt(exact)[1]


async def test_a_move_deposits_only_what_the_rounded_exit_paid(agent, chain):
    vaults = {"from_vault": held_vault(chain, "StrategyVault"), "to_vault": "sbVault"}
    before, held = usdc(chain), usdc(chain, chain.addresses.vault)
    await sign(agent, chain, await agent.call("prepare_move", chain=31337, amount="300", **vaults))
    assert (usdc(chain), usdc(chain, chain.addresses.vault) - held) == (before, 300 * USDC - 1)


async def test_a_redemption_reverts_rather_than_take_a_loss_past_its_minimum(agent, chain, owner):
    vault = held_vault(chain, "StrategyVault")
    shares = chain.balance(vault, owner)
    plan = await agent.withdraw(vault=vault, amount="max")
    caller = await agent.caller(plan)
    opened = await caller.open()
    chain.send(vault, "setLossBps(uint256)", 3000)
    await caller.answer(opened, hash=send(chain, opened["transaction"]))
    assert (await agent.outcome(plan))["status"] == "failed"
    assert chain.balance(vault, owner) == shares

    chain.send(vault, "setLossBps(uint256)", 0)
    await sign(agent, chain, await agent.withdraw(vault=vault, amount="max"))
    assert chain.balance(vault, owner) == 0


async def test_what_a_cash_out_must_deliver_arrives_despite_the_rounding(agent, chain):
    request = {"chain": 31337, "to_chain": 31337, "receive": "500", "receiver": chain.stranger}
    request["from_vault"] = held_vault(chain, "StrategyVault")
    quote = await agent.call("quote_cash_out", **request)
    plan = await agent.call("prepare_cash_out", **request)
    assert quote["least_received"] == plan["breakdown"]["least_received"]
    assert quote["least_received"]["raw"] == str(500 * USDC)
    before = usdc(chain, chain.stranger)
    await sign(agent, chain, plan)
    assert 500 * USDC <= usdc(chain, chain.stranger) - before < 500_060_000


async def test_a_cash_out_that_rounding_would_swallow_is_refused(agent, chain):
    request = {"chain": 31337, "to_chain": 31337, "receiver": chain.stranger}
    request["from_vault"] = held_vault(chain, "StrategyVault")
    refused = await agent.refused("quote_cash_out", receive="0.000001", **request)
    assert refused["code"] == "amount_too_small"
