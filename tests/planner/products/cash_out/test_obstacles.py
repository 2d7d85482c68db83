"""A burn cannot be undone, so whatever would stop its exit or its mint is found first."""

import pytest

from planner.values import ZERO_ADDRESS
from tests.planner.products.cash_out.stories import ROUTE, USDC, burned, burns, raw, usdc_of
from tests.planner.venues.autopools.envelopes import sign
from tests.planner.venues.erc4626.plain_vaults import follow, halt, held_vault, leave_cash


def pause_usdc(chain, paused=True):
    chain.send(chain.addresses.usdc, "setPaused(bool)", paused)


async def delivered(agent, bridge, plan):
    """Signs a cash-out. Returns what arrived, with its fees added back."""
    before = usdc_of(bridge.destination)
    await sign(agent, bridge.source, plan)
    fees = sum(raw(each["amount"]) for each in (await agent.status(plan))["fees"])
    return usdc_of(bridge.destination) - before + fees


@pytest.mark.parametrize("end", ["source", "destination"])
async def test_no_burn_is_offered_while_usdc_is_paused(bridge_agent, bridge, end):
    plan = await bridge_agent.call("prepare_cash_out", **ROUTE, amount="500")
    caller, chain = await bridge_agent.caller(plan), getattr(bridge, end)
    await caller.sign_next(bridge.source)
    agreed = await caller.consent()
    pause_usdc(chain)
    assert (await caller.post("open", **agreed)).json().get("code") == "plan_halted"
    again = await bridge_agent.call("prepare_cash_out", **ROUTE, amount="400")
    assert halt(again) == ("bridge_closed", f"Circle has paused USDC on {chain.name}.")
    assert burns(bridge) == 0


async def test_no_burn_of_a_token_that_the_destination_does_not_mint_for(bridge_agent, bridge):
    there, here = bridge.destination, bridge.source.cctp
    there.send(there.cctp.minter, "link(uint32,address,address)", here.id, here.usdc, ZERO_ADDRESS)
    plan = await bridge_agent.call("prepare_cash_out", **ROUTE, amount="500")
    assert halt(plan)[0] == "bridge_closed"


@pytest.mark.parametrize("code", ["over_burn_limit", "over_mint_limit"])
async def test_over_a_limit_of_circles_the_limit_is_offered(bridge_agent, bridge, code):
    here, there = bridge.source, bridge.destination
    if code == "over_burn_limit":
        here.send(here.cctp.minter, "setBurnLimit(uint256)", 300 * USDC)
    else:
        allowance = (there.cctp.minter, 300 * USDC)
        there.send(there.cctp.usdc, "setMinterAllowance(address,uint256)", *allowance)
    plan = await bridge_agent.call("prepare_cash_out", **ROUTE, receive="500", speed="standard")
    assert halt(plan)[0] == code
    smaller = await follow(bridge_agent, plan)
    assert smaller["breakdown"]["speed"] == "standard"
    assert await delivered(bridge_agent, bridge, smaller) == 300 * USDC


@pytest.mark.parametrize("contract", ["LendingVault", "ZeroMaxVault", "SavingsVault"])
async def test_a_cash_out_from_an_illiquid_vault_offers_what_can_leave(
    bridge_agent, bridge, contract
):
    vault = held_vault(bridge.source, contract)
    leave_cash(bridge.source, contract, vault, 400 * USDC)
    held = usdc_of(bridge.source)
    plan = await bridge_agent.call("prepare_cash_out", **ROUTE, amount="max", from_vault=vault)
    assert halt(plan)[0] == "vault_illiquid"
    assert await delivered(bridge_agent, bridge, await follow(bridge_agent, plan)) == 400 * USDC
    assert usdc_of(bridge.source) == held


async def test_a_cash_out_burns_only_what_a_rounded_exit_paid(bridge_agent, bridge):
    request = {"amount": "333.333333", "from_vault": held_vault(bridge.source, "StrategyVault")}
    held = usdc_of(bridge.source)
    plan = await bridge_agent.call("prepare_cash_out", **ROUTE, **request)
    assert await delivered(bridge_agent, bridge, plan) == 333_333_332
    assert usdc_of(bridge.source) == held


async def test_a_mint_that_would_revert_is_not_asked_of_the_owner(bridge_agent, bridge):
    bridge.iris.hold_attestation = True
    plan, caller = await burned(bridge_agent, bridge)
    there, before = bridge.destination, usdc_of(bridge.destination)
    pause_usdc(there)
    bridge.iris.hold_attestation = False
    report = await bridge_agent.status(plan)
    assert report["status"] == "settling"
    assert "Circle has paused USDC on Sandbox 2" in report["message"]
    assert not (await caller.view())["signable"]

    pause_usdc(there, False)
    assert "to deliver it" in (await bridge_agent.status(plan))["message"]
    await caller.sign_next(there)
    assert (await bridge_agent.outcome(plan))["status"] == "confirmed"
    assert usdc_of(there) - before > 499 * USDC
