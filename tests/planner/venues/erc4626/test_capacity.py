"""A vault that is short of cash or of room says how much would go, and the offer works."""

import pytest

from sandbox.chain import ETHER
from tests.planner.venues.autopools.envelopes import USDC, sign
from tests.planner.venues.erc4626.plain_vaults import (
    follow,
    halt,
    held_vault,
    leave_cash,
    listing,
    usdc,
)
from tests.support.proxy import rpc_error
from tests.support.stories import pass_time

ILLIQUID = ("LendingVault", "ZeroMaxVault", "SavingsVault")
CAPPED = ("LendingVault", "ZeroMaxVault")


def illiquid(chain, contract="LendingVault", cash=400 * USDC):
    vault = held_vault(chain, contract)
    leave_cash(chain, contract, vault, cash)
    return vault


@pytest.mark.parametrize("contract", ILLIQUID)
@pytest.mark.parametrize("amount", ["max", "700"])
async def test_an_illiquid_vault_offers_what_can_leave(agent, chain, contract, amount):
    vault = illiquid(chain, contract)
    plan = await agent.withdraw(vault=vault, amount=amount)
    code, message = halt(plan)
    assert (code, "Only 400 USDC can leave held now" in message) == ("vault_illiquid", True)
    assert len((await agent.call("list_plans"))["plans"]) == 1

    before = usdc(chain)
    await sign(agent, chain, await follow(agent, plan))
    assert usdc(chain) - before == 400 * USDC


@pytest.mark.parametrize(("cash", "offered"), [(987_654_321, "987.6"), (12_345, "0.01234")])
async def test_without_views_the_offer_is_right_to_four_digits(
    start_agent, chain, new_proxy, cash, offered
):
    vault, proxy = illiquid(chain, "ZeroMaxVault", cash), new_proxy()
    agent = await start_agent(WETINK_RPC_31337=proxy.url)
    plan = await agent.withdraw(vault=vault, amount="max")
    assert plan["next_action"]["arguments"]["amount"] == offered
    assert sum(each.method == "eth_simulateV1" for each in proxy.seen) <= 20


async def test_the_offer_keeps_the_receiver_and_needs_no_simulation_method(
    start_agent, chain, new_proxy
):
    vault, proxy = illiquid(chain, "ZeroMaxVault"), new_proxy()
    proxy.overrides["eth_simulateV1"] = lambda _: rpc_error(-32601, "no such method")
    agent = await start_agent(WETINK_RPC_31337=proxy.url)
    plan = await agent.withdraw(vault=vault, shares="max", receiver=chain.stranger)
    before = usdc(chain, chain.stranger)
    await sign(agent, chain, await follow(agent, plan))
    assert usdc(chain, chain.stranger) - before == 400 * USDC


@pytest.mark.parametrize("contract", ILLIQUID)
async def test_with_no_cash_nothing_is_offered(agent, chain, contract):
    plan = await agent.withdraw(vault=illiquid(chain, contract, 0), amount="max")
    code, message = halt(plan)
    assert (code, plan["next_action"]) == ("vault_illiquid", None)
    assert message.startswith("Nothing can leave held now.")


async def test_another_cause_is_not_taken_for_a_lack_of_cash(agent, chain):
    vault = held_vault(chain, "ZeroMaxVault")
    chain.send(chain.addresses.usdc, "setPaused(bool)", True)
    plan = await agent.withdraw(vault=vault, amount="max")
    code, message = halt(plan)
    assert (code, plan["next_action"]) == ("simulation_reverted", None)
    assert "is paused" in message


async def test_a_maximum_that_is_short_by_rounding_stops_no_exit(agent, chain, owner):
    vault = illiquid(chain, cash=5000 * USDC)
    assert chain.call(vault, "maxRedeem(address)", owner) < chain.balance(vault, owner)
    await sign(agent, chain, await agent.withdraw(vault=vault, amount="max"))
    assert chain.balance(vault, owner) == 0


@pytest.mark.parametrize("contract", CAPPED)
@pytest.mark.parametrize("moving", [False, True])
async def test_a_full_vault_offers_what_still_fits_when_it_is_signed(
    start_agent, world, chain, tmp_path, contract, moving
):
    source, vault = held_vault(chain, "PlainVault"), illiquid(chain, contract)
    chain.send(vault, "setRoom(uint256)", 400 * USDC)
    agent = await start_agent(WETINK_CONFIG=listing(world, tmp_path, vault))
    if moving:
        vaults = {"from_vault": source, "to_vault": vault}
        plan = await agent.call("prepare_move", chain=31337, amount="max", **vaults)
    else:
        plan = await agent.deposit(vault=vault)
    code, message = halt(plan)
    assert code == "vault_full"
    assert 399 < float(message.removeprefix("held takes at most ").split()[0]) <= 400

    pass_time(chain, 30 * 60)
    before, held = usdc(chain), usdc(chain, vault)
    await sign(agent, chain, await follow(agent, plan))
    entered = usdc(chain, vault) - held
    assert 385 * USDC < entered <= 400 * USDC
    assert before - usdc(chain) == (0 if moving else entered)


@pytest.mark.parametrize("contract", CAPPED)
async def test_with_no_room_nothing_is_offered(start_agent, world, chain, tmp_path, contract):
    vault = held_vault(chain, contract)
    chain.send(vault, "setRoom(uint256)", 0)
    agent = await start_agent(WETINK_CONFIG=listing(world, tmp_path, vault))
    plan = await agent.deposit(vault=vault)
    assert halt(plan) == ("vault_full", "held takes nothing from this account now.")
    assert plan["next_action"] is None


async def test_a_move_from_an_illiquid_vault_keeps_its_choices(agent, chain, owner):
    at = chain.addresses
    request = {"from_vault": illiquid(chain), "to_vault": "sbUSD", "stake": False}
    plan = await agent.call("prepare_move", chain=31337, amount="max", slippage_bps=20, **request)
    assert halt(plan)[0] == "vault_illiquid"
    assert plan["next_action"]["arguments"]["slippage_bps"] == "20"
    before = usdc(chain, at.usd_pool)
    await sign(agent, chain, await follow(agent, plan))
    assert usdc(chain, at.usd_pool) - before == 400 * USDC
    assert chain.balance(at.usd_pool, owner) > chain.balance(at.usd_rewarder, owner) == 0


async def test_a_move_between_two_short_vaults_is_offered_the_smaller(
    start_agent, world, chain, tmp_path
):
    source, vault = illiquid(chain), held_vault(chain, "ZeroMaxVault")
    chain.send(vault, "setRoom(uint256)", 200 * USDC)
    agent = await start_agent(WETINK_CONFIG=listing(world, tmp_path, vault))
    vaults = {"from_vault": source, "to_vault": vault}
    plan = await agent.call("prepare_move", chain=31337, amount="max", **vaults)
    held = usdc(chain, vault)
    await sign(agent, chain, await follow(agent, plan))
    assert 185 * USDC < usdc(chain, vault) - held <= 200 * USDC


async def test_nothing_is_offered_that_would_halt_too(start_agent, world, chain, tmp_path):
    vault = held_vault(chain, "LendingVault")
    chain.send(vault, "setRoom(uint256)", 50_000 * USDC)
    agent = await start_agent(WETINK_CONFIG=listing(world, tmp_path, vault))
    plan = await agent.deposit("60000", vault=vault)
    assert (plan["status"], plan["next_action"]) == ("halted", None)


async def test_a_full_autopool_offers_its_room_and_still_pays_out(agent, chain):
    at = chain.addresses
    chain.send(at.usd_pool, "setDepositCap(uint256)", 999 * USDC)
    plan, before = await agent.deposit("1000"), usdc(chain)
    assert halt(plan)[0] == "vault_full"
    await sign(agent, chain, await follow(agent, plan))
    assert before - usdc(chain) == 999 * USDC
    assert chain.balance(at.usd_rewarder, chain.owner) > 0
    await sign(agent, chain, await agent.withdraw(amount="max"))
    assert chain.balance(at.usd_rewarder, chain.owner) == 0


async def test_a_full_pool_of_weth_offers_less_eth(agent, chain):
    pool = chain.addresses.eth_pool
    chain.send(pool, "setDepositCap(uint256)", ETHER // 4)
    plan = await agent.deposit("0.5", token="ETH", vault=pool)
    assert halt(plan)[0] == "vault_full"
    await sign(agent, chain, await follow(agent, plan))
