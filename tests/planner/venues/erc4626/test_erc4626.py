"""Plain vaults, whose calls carry no limit and no deadline."""

from tests.planner.config.editing import edited_config, with_vault
from tests.planner.venues.autopools.envelopes import (
    USDC,
    assert_as_promised,
    assert_halted,
    hold_shares,
    levels,
    raw,
    sign,
)
from tests.support.caller import send

LOOSE = {"limit_not_enforced": "warn"}


async def test_in_and_out(agent, chain):
    await assert_as_promised(agent, chain, await agent.deposit(vault="sbVault"), LOOSE)
    for size in ({"amount": "100"}, {"shares": "100"}, {"amount": "max"}):
        await assert_as_promised(agent, chain, await agent.withdraw(vault="sbVault", **size), LOOSE)
    assert chain.balance(chain.addresses.vault, chain.owner) == 0


async def test_a_twin_is_refused_and_a_shortfall_is_a_warning(agent, chain):
    hold_shares(chain, 1000 * USDC, chain.addresses.vault)
    plan, twin = [await agent.withdraw(vault="sbVault", shares="100") for _ in range(2)]
    caller, second = await agent.caller(plan), await agent.caller(twin)
    opened = await caller.open()
    assert "twin_open" in (await second.post("open", **await second.consent())).text

    chain.move_price(chain.addresses.vault, -200)
    await caller.answer(opened, hash=send(chain, opened["transaction"]))
    outcome = await agent.outcome(plan)
    assert (outcome["status"], levels(outcome)) == ("confirmed", {"shortfall": "warn"})


async def test_an_added_vault_works_though_its_maximums_are_zero(
    start_agent, world, chain, tmp_path
):
    vault = chain.add_vault("ZeroMaxVault", chain.addresses.usdc, "zero")
    config = edited_config(world, tmp_path, with_vault("zero", vault, "erc4626"))
    agent = await start_agent(WETINK_CONFIG=config)
    plan = await agent.deposit(vault="zero")
    await sign(agent, chain, plan)
    assert chain.balance(vault, chain.owner) == raw(plan, "receive")
    await sign(agent, chain, await agent.withdraw(vault="zero", amount="max"))
    assert chain.balance(vault, chain.owner) == 0


async def test_vaults_that_are_not_plain_halt_with_the_reason(agent, chain, owner):
    at = chain.addresses
    for contract, code in [
        ("CooldownVault", "vault_cooldown"),
        ("AsyncVault", "vault_asynchronous"),
    ]:
        vault = chain.add_vault(contract, at.usdc, "odd")
        await assert_halted(agent, await agent.deposit(vault=vault), code)
        await assert_halted(agent, await agent.withdraw(vault=vault, amount="1"), code)

    chain.send(at.dai, "approve(address,uint256)", at.vault, 1, sender=owner)
    chain.send(at.vault, "setSkim(address,uint256)", at.dai, 1)
    await assert_halted(agent, await agent.deposit(vault="sbVault"), "unexpected_effect")
