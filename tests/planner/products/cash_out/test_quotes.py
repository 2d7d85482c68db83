"""Quotes and plans add up, and what must not leave is halted."""

import pytest

from sandbox.services import iris
from tests.planner.products.cash_out.stories import (
    ROUTE,
    USDC,
    adds_up,
    burned,
    invest,
    raw,
    usdc_of,
)
from tests.support.stories import codes


def halts(plan):
    assert plan["status"] == "halted"
    assert all(step["data"] is None for step in plan["steps"])
    return [each["code"] for each in plan["warnings"] if each["level"] == "halt"]


async def test_a_quote_adds_up_at_both_speeds(start_bridge_agent, bridge):
    agent = await start_bridge_agent(WETINK_MODE="read")
    quote = await agent.call("quote_cash_out", **ROUTE, amount="1000")
    (standard,) = quote["other_speeds"]
    fees = {fee["name"]: raw(fee["amount"]) for fee in quote["fees"]}
    assert fees == {"protocol_fee": 130_000, "fee_buffer": 13_000, "forward_fee": 209_052}
    assert (quote["speed"], standard["speed"], quote["warnings"]) == ("fast", "standard", [])
    assert quote["typical_seconds"] < standard["typical_seconds"]
    assert raw(standard["least_received"]) == 1000 * USDC - 209_052
    assert quote["least_received"]["token"] == bridge.destination.addresses.usdc
    assert (raw(quote["full_exit"]), raw(standard["smallest"])) == (10_000 * USDC, 209_053)
    assert adds_up(quote)
    assert adds_up(standard)

    over = await agent.call("quote_cash_out", **ROUTE, receive="10000", speed=" Standard")
    assert (raw(over["remaining"]), over["affordable"]) == (-209_052, False)
    assert raw(over["least_received"]) == 10_000 * USDC
    assert adds_up(over)
    assert (await agent.call("list_plans"))["plans"] == []


@pytest.mark.parametrize("vault", ["sbUSD", "sbVault"])
@pytest.mark.parametrize("size", [{"amount": "max"}, {"amount": "50%"}, {"receive": "500"}])
async def test_a_plan_delivers_what_its_quote_says(bridge_agent, bridge, vault, size):
    source, at = bridge.source, bridge.source.addresses
    invest(source, at.usd_pool if vault == "sbUSD" else at.vault, 2_000 * USDC)
    here, there = usdc_of(source), usdc_of(bridge.destination)
    asked = {"amount": None} | size | {"from_vault": vault}
    quote = await bridge_agent.call("quote_cash_out", **ROUTE, **asked)
    plan, _ = await burned(bridge_agent, bridge, **asked)
    assert adds_up(quote)
    assert plan["breakdown"] == {key: quote[key] for key in plan["breakdown"]}
    assert plan["effects"][-1]["at_least"] == quote["least_received"]

    done = await bridge_agent.status(plan)
    arrived = usdc_of(bridge.destination) - there
    assert (done["status"], usdc_of(source)) == ("confirmed", here)
    assert arrived + raw(done["fees"][0]["amount"]) == raw(quote["debit"])
    assert raw(done["moved"][-1]["actual"]) == arrived >= raw(quote["least_received"])
    assert "receive" not in size or arrived == 500 * USDC


async def test_on_one_chain_it_is_a_transfer_or_a_withdrawal(bridge_agent, bridge):
    chain, stranger = bridge.source, bridge.source.stranger
    invest(chain, chain.addresses.vault, 2_000 * USDC)
    same = {"chain": 31337, "to_chain": "sandbox", "amount": "300"}
    refusal = await bridge_agent.refused("prepare_cash_out", **same)
    assert "already in the owner's wallet" in refusal["message"]
    for source in ({}, {"from_vault": "sbVault"}):
        before = usdc_of(chain, stranger)
        plan = await bridge_agent.call("prepare_cash_out", **same, **source, receiver=stranger)
        assert (len(plan["steps"]), plan["breakdown"]["fees"]) == (1, [])
        assert "receiver_not_owner" in codes(plan)
        await (await bridge_agent.caller(plan)).sign_all(chain)
        assert (await bridge_agent.status(plan))["status"] == "confirmed"
        assert usdc_of(chain, stranger) - before == 300 * USDC
    assert usdc_of(chain) == (10_000 - 2_000 - 300) * USDC


async def test_fees_drift_like_any_other_figure(bridge_agent, bridge):
    plan = await bridge_agent.call("prepare_cash_out", **ROUTE, amount="500")
    assert (plan["warnings"], plan["alternative"]) == ([], None)
    caller = await bridge_agent.caller(plan)
    agreed = await caller.consent()
    bridge.iris.forward_fee += 20_000
    view = await caller.view()
    assert (view["drift"]["kind"], view["terms"]) == ("beyond", None)
    assert (await caller.post("open", **agreed)).json()["code"] == "price_moved"
    bridge.iris.forward_fee -= 40_000
    assert (await caller.view())["drift"]["kind"] == "better"


async def test_amounts_that_cannot_go(bridge_agent, bridge):
    async def prepared(amount):
        return await bridge_agent.call("prepare_cash_out", **ROUTE, amount=amount)

    assert halts(await prepared("0.2")) == ["amount_too_small"]
    assert halts(await prepared("10001")) == ["insufficient_balance"]
    assert [(w["code"], w["level"]) for w in (await prepared("5"))["warnings"]] == [
        ("high_fee", "review")
    ]
    bridge.iris.fast_allowance = 99 * USDC
    assert codes(await prepared("100")) == ["fast_unavailable"]

    source, at = bridge.source, bridge.source.addresses
    limit = source.call(at.minter, "burnLimitsPerMessage(address)", at.usdc)
    source.send(at.usdc, "mint(address,uint256)", source.owner, limit)
    assert "over_burn_limit" in halts(await prepared("max"))


async def test_bridged_usdc_is_halted(bridge_agent, bridge):
    source, bridged = bridge.source, bridge.source.addresses.bridged_usdc
    source.send(bridged, "mint(address,uint256)", source.owner, 50_000 * USDC)
    plan = await bridge_agent.call("prepare_cash_out", **ROUTE, amount="20000")
    assert "bridged_usdc" in halts(plan)

    vault = source.add_vault("PlainVault", bridged, "sbBridged")
    source.send(bridged, "approve(address,uint256)", vault, 100 * USDC, sender=source.owner)
    source.send(vault, "deposit(uint256,address)", 100 * USDC, source.owner, sender=source.owner)
    for route in (ROUTE, {"chain": 31337, "to_chain": 31337}):
        asked = route | {"amount": "50", "from_vault": vault}
        assert halts(await bridge_agent.call("prepare_cash_out", **asked)) == ["bridged_usdc"]
        assert "bridged_usdc" in codes(await bridge_agent.call("quote_cash_out", **asked))


async def test_a_blocklisted_recipient_halts_the_page_too(bridge_agent, bridge):
    plan = await bridge_agent.call("prepare_cash_out", **ROUTE, amount="500")
    caller, there = await bridge_agent.caller(plan), bridge.destination
    agreed = await caller.consent()
    there.send(there.addresses.usdc, "setBlacklisted(address,bool)", there.owner, True)
    assert (await caller.post("open", **agreed)).json()["code"] == "plan_halted"
    again = await bridge_agent.call("prepare_cash_out", **ROUTE, amount="400")
    assert halts(again) == ["blocklisted"]


async def test_a_bridge_that_leads_elsewhere_or_is_paused(bridge_agent, bridge):
    here, there = bridge.source, bridge.destination
    there.send(there.addresses.transmitter, "setPaused(bool)", True)
    here.send(here.addresses.messenger, "setRemoteTokenMessenger(uint32,address)", 3, here.stranger)
    plan = await bridge_agent.call("prepare_cash_out", **ROUTE, amount="500")
    assert halts(plan) == ["bridge_closed", "bridge_closed"]


async def test_arguments_that_make_no_sense(bridge_agent, bridge):
    for arguments, cause in [
        ({}, "either amount or receive"),
        ({"amount": "5", "receive": "5"}, "not both"),
        ({"receive": "max"}, "not a share"),
        ({"amount": "5", "speed": "soon"}, "no speed"),
        ({"amount": "5 USDC.e"}, "the token is USDC"),
        ({"amount": "5", "from_vault": "sbETH"}, "pays WETH"),
        ({"amount": "max", "from_vault": "sbUSD"}, "no USDC in sbUSD"),
    ]:
        refusal = await bridge_agent.refused("prepare_cash_out", **ROUTE, **arguments)
        assert cause in refusal["message"]
    bridge.iris.fees_status = 503
    assert (await bridge_agent.refused("quote_cash_out", **ROUTE))["code"] == "service_unavailable"


async def test_a_paused_minter_at_the_destination_halts(bridge_agent, bridge):
    bridge.destination.send(bridge.destination.addresses.minter, "setPaused(bool)", True)
    plan = await bridge_agent.call("prepare_cash_out", **ROUTE, amount="500")
    assert halts(plan) == ["bridge_closed"]


async def test_an_empty_balance_is_not_quoted_as_fine(bridge_agent):
    quote = await bridge_agent.call("quote_cash_out", **ROUTE, from_vault="sbVault")
    assert (codes(quote), raw(quote["full_exit_receives"])) == (["amount_too_small"], 0)
    assert adds_up(quote)


async def test_a_speed_without_forwarding_leaves_the_other(bridge_agent, monkeypatch):
    fees = iris._fees

    def standard_only(*request):
        status, (standard, fast) = fees(*request)
        del fast["forwardFee"]
        return status, [standard, fast]

    monkeypatch.setattr(iris, "_fees", standard_only)
    quote = await bridge_agent.call("quote_cash_out", **ROUTE, amount="500")
    assert (quote["speed"], quote["other_speeds"]) == ("standard", [])
