"""From the burn to the mint, whatever Circle's service does. Each story ends with one burn."""

import pytest

from planner.venues.cctp.destinations.evm.side import Side
from planner.venues.cctp.iris import BLOCK_SECONDS
from planner.venues.cctp.tracking import STALL_SECONDS
from tests.planner.products.cash_out.stories import (
    ROUTE,
    USDC,
    burned,
    burns,
    invest,
    journey,
    raw,
    usdc_of,
)
from tests.support.agent import stdio_agent
from tests.support.caller import send
from tests.support.stories import codes

ARRIVES = 500 * USDC - 65_000 - 6_500 - 209_052
BEFORE = 10_000 * USDC


async def assert_settling(agent, plan, caller=None):
    report = await agent.status(plan)
    assert report["status"] == "settling"
    if caller:
        assert not (await caller.view())["signable"]
    return report


async def assert_minted_once(agent, bridge, plan, arrives=ARRIVES):
    report = await agent.status(plan)
    assert (report["status"], burns(bridge)) == ("confirmed", 1)
    assert usdc_of(bridge.destination) - BEFORE == arrives == raw(report["moved"][-1]["actual"])
    assert report["transactions"][-1]["chain_id"] == 31338
    return report


async def test_a_restart_while_settling(bridge, start_bridge_agent):
    bridge.iris.hold_attestation = True
    async with stdio_agent(bridge.environment) as first:
        plan, caller = await burned(first, bridge)
        assert journey(await assert_settling(first, plan, caller)) == ["burned"]
        assert (await first.refused("cancel_plan", plan_id=plan["plan_id"]))["code"] == (
            "plan_settling"
        )
        twin = await first.call("prepare_cash_out", **ROUTE, amount="499")
        assert codes(twin) == ["similar_plan"]

    bridge.iris.forward()
    second = await start_bridge_agent()
    second.clock.ahead = 3 * 24 * 60 * 60
    report = await assert_minted_once(second, bridge, plan)
    assert journey(report) == ["burned", "attested", "minted"]


async def test_a_404_means_wait_and_a_429_means_stay_away(bridge_agent, bridge):
    bridge.iris.status = 404
    plan, caller = await burned(bridge_agent, bridge)
    report = await assert_settling(bridge_agent, plan, caller)
    assert (report["outcome"], report["warnings"]) == ("pending", [])

    bridge.iris.status = 429
    assert "429" in (await assert_settling(bridge_agent, plan))["warnings"][0]["message"]
    bridge.iris.status, asked = None, len(bridge.source.services.requests)
    await assert_settling(bridge_agent, plan)
    assert len(bridge.source.services.requests) == asked

    bridge_agent.clock.ahead = BLOCK_SECONDS
    await assert_minted_once(bridge_agent, bridge, plan)


@pytest.mark.parametrize("forwarding", ["fails", "stalls"])
async def test_the_owner_mints_when_circle_does_not(bridge_agent, bridge, forwarding):
    bridge.iris.forwarding = forwarding
    plan, caller = await burned(bridge_agent, bridge)
    if forwarding == "stalls":
        assert (await assert_settling(bridge_agent, plan, caller))["outcome"] == "pending"
        bridge_agent.clock.ahead = 2 * STALL_SECONDS
    report = await assert_settling(bridge_agent, plan)
    assert (report["outcome"], report["next_action"]["tool"]) == ("settling", "request_signature")
    await bridge_agent.link(plan)
    assert (await bridge_agent.status(plan))["outcome"] == "pending"

    opened = await caller.open()
    assert opened["transaction"]["chainId"] == hex(31338)
    await caller.answer(opened, hash=send(bridge.destination, opened["transaction"]))
    report = await assert_minted_once(bridge_agent, bridge, plan)
    assert codes(report) == ["finished_by_hand"]


async def test_an_expired_attestation_is_renewed_before_it_is_signed(bridge_agent, bridge):
    bridge.iris.forwarding, bridge.iris.expiry_blocks = "fails", 20
    plan, caller = await burned(bridge_agent, bridge)
    await assert_settling(bridge_agent, plan)
    stale = await caller.open()
    bridge.destination.rpc("anvil_mine", hex(30))
    await caller.answer(stale, hash=send(bridge.destination, stale["transaction"]))
    await assert_settling(bridge_agent, plan)

    assert (await bridge_agent.status(plan))["next_action"]["tool"] == "request_signature"
    fresh = await caller.open()
    assert fresh["transaction"]["data"] != stale["transaction"]["data"]
    send(bridge.destination, fresh["transaction"])
    await assert_minted_once(bridge_agent, bridge, plan)


async def test_circle_may_win_the_race_with_an_open_prompt(bridge_agent, bridge):
    bridge.iris.forwarding, bridge.iris.omit_forward_hash = "fails", True
    plan, caller = await burned(bridge_agent, bridge)
    await assert_settling(bridge_agent, plan)
    opened = await caller.open()
    bridge.iris.forward()
    await caller.answer(opened, hash=send(bridge.destination, opened["transaction"]))
    assert codes(await assert_minted_once(bridge_agent, bridge, plan)) == []


@pytest.mark.parametrize("forgery", ["recipient", "amount", "zero_nonce", "attestation"])
async def test_a_forged_reply_neither_confirms_nor_gets_signed(bridge_agent, bridge, forgery):
    bridge.iris.forwarding, bridge.iris.forge = "fails", forgery
    plan, caller = await burned(bridge_agent, bridge)
    await assert_settling(bridge_agent, plan)
    view = await caller.view()
    assert (view["terms"], view["offer"], usdc_of(bridge.destination)) == (None, None, BEFORE)

    bridge.iris.forge = None
    bridge.iris.forward()
    await assert_minted_once(bridge_agent, bridge, plan)


@pytest.mark.parametrize("forgery", ["earlier_nonce", "forward_hash"])
async def test_an_earlier_twins_mint_is_not_this_ones(
    start_bridge_agent, bridge, tmp_path, forgery
):
    elsewhere = await start_bridge_agent(WETINK_STATE_DIR=str(tmp_path / "elsewhere"))
    twin, _ = await burned(elsewhere, bridge)
    await assert_minted_once(elsewhere, bridge, twin)

    agent = await start_bridge_agent()
    bridge.iris.forwarding, bridge.iris.forge = "stalls", forgery
    plan, caller = await burned(agent, bridge)
    await assert_settling(agent, plan, caller)
    bridge.iris.forge = None
    (mint,) = bridge.iris.forward()
    assert (await agent.status(plan))["transactions"][-1]["hash"] == mint


async def test_a_reorg_takes_the_mint_back(bridge_agent, bridge):
    plan, _ = await burned(bridge_agent, bridge)
    await assert_minted_once(bridge_agent, bridge, plan)
    bridge.iris.forwarding = "stalls"
    bridge.destination.rpc("anvil_reorg", 1, [])
    assert journey(await assert_settling(bridge_agent, plan)) == ["burned", "attested"]
    (mint,) = bridge.iris.forward()
    assert (await bridge_agent.report(plan, mint))["unverified"] == []
    await assert_minted_once(bridge_agent, bridge, plan)


async def test_it_resumes_after_the_exit_and_burns_only_what_that_paid(start_bridge_agent, bridge):
    source, pool = bridge.source, bridge.source.addresses.usd_pool
    invest(source, pool, 2_000 * USDC)
    agent, held = await start_bridge_agent(), usdc_of(source)
    plan = await agent.call("prepare_cash_out", **ROUTE, amount="max", from_vault="sbUSD")
    caller = await agent.caller(plan)
    await caller.sign_next(source)
    opened = await caller.open()
    source.skew_redemption(pool, bps=-20)
    await caller.answer(opened, hash=send(source, opened["transaction"]))
    await caller.answer(await caller.open(), state="rejected")
    paid = usdc_of(source) - held
    assert paid < raw(plan["breakdown"]["debit"])

    later = await start_bridge_agent()
    later.clock.ahead = 3 * 60 * 60
    report = await later.status(plan)
    assert (report["status"], journey(report)) == ("partial", ["withdrawn"])
    await (await later.caller(plan)).sign_all(source)
    report = await later.status(plan)
    assert (report["status"], burns(bridge), usdc_of(source)) == ("confirmed", 1, held)
    assert usdc_of(bridge.destination) - BEFORE + raw(report["fees"][0]["amount"]) == paid


async def test_a_burn_that_was_called_rejected_is_not_made_again(bridge_agent, bridge):
    bridge.iris.hold_attestation = True
    plan = await bridge_agent.call("prepare_cash_out", **ROUTE, amount="500")
    caller = await bridge_agent.caller(plan)
    await caller.sign_next(bridge.source)
    consent = await caller.consent()
    opened = await caller.ok("open", **consent)
    await caller.answer(opened, state="rejected")
    send(bridge.source, opened["transaction"])
    assert (await caller.post("open", **consent)).json()["code"] == "plan_settling"
    assert burns(bridge) == 1


async def test_two_burns_made_knowingly_are_both_followed(bridge_agent, bridge):
    source, at = bridge.source, bridge.source.addresses
    source.send(at.usdc, "approve(address,uint256)", at.messenger, BEFORE, sender=source.owner)
    bridge.iris.forwarding = "stalls"
    plan = await bridge_agent.call("prepare_cash_out", **ROUTE, amount="500")
    caller = await bridge_agent.caller(plan)
    first = await caller.open()
    second = await caller.open(released=[first["attempt"]])
    for opened in (first, second):
        await caller.answer(opened, hash=send(source, opened["transaction"]))
    assert "sent_twice" in codes(await assert_settling(bridge_agent, plan))
    bridge.iris.forward()
    report = await bridge_agent.status(plan)
    minted = [raw(each["actual"]) for each in report["moved"] if each["chain_id"] == 31338]
    assert (report["status"], minted) == ("confirmed", [ARRIVES, ARRIVES])


async def test_where_circle_does_not_forward_the_owner_mints_at_once(
    bridge_agent, bridge, monkeypatch
):
    monkeypatch.setattr(Side, "forwarded", False)
    plan, caller = await burned(bridge_agent, bridge)
    await assert_settling(bridge_agent, plan)
    await caller.sign_next(bridge.destination)
    await assert_minted_once(bridge_agent, bridge, plan, 500 * USDC - 65_000)
