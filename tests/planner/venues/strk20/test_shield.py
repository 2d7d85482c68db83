"""Into the pool: from the Starknet wallet, and as a route."""

from planner.chains.starknet import CHAIN_ID
from planner.text import decimal
from tests.planner.venues.strk20.stories import (
    EVM,
    UNIT,
    burn,
    fees_of,
    from_vault,
    halts,
    save,
    sign,
    until,
)
from tests.support.starknet import POOL_FEE, StarknetWallet
from tests.support.stories import codes, refusal

INBOUND = "0x03a7e7f34e530f8ec00b1ff7eaca90a136311d9da7cb17a73203f813b56c86cb"


async def test_a_shield_whose_hash_is_lost_is_found(agent, starknet, starknet_wallet):
    plan = await agent.call("prepare_shield", amount="5%")
    assert {"pool_fee", "not_anonymous", "shield_needs"} <= set(codes(plan))
    starknet_wallet.send(await (await agent.caller(plan)).open())
    report = await until(agent, plan, "confirmed")
    assert fees_of(report) == {"pool_fee": POOL_FEE}
    assert starknet.balance(starknet_wallet.address) == 950 * UNIT
    assert starknet.shielded(starknet_wallet.address) == 150 * UNIT - POOL_FEE


async def test_a_pool_that_is_paused_or_changed_halts_before_any_signature(agent, chain, starknet):
    waiting = await agent.caller(await agent.call("prepare_shield", amount="10"))
    consent = await waiting.consent()
    starknet.pool.paused = True
    assert await refusal(waiting, "open", **consent) == "plan_halted"
    assert halts(await from_vault(agent, chain)) == ["pool_paused"]
    assert halts(await agent.call("prepare_unshield", amount="10")) == ["pool_paused"]
    starknet.pool.paused, starknet.pool.version = False, "3.0"
    assert halts(await agent.call("prepare_shield", amount="10")) == ["pool_changed"]


async def test_a_route_checks_its_far_end_before_the_first_signature(
    agent, starknet, starknet_circle
):
    async def route(receiver, amount="50"):
        return await agent.call("prepare_shield", amount=amount, chain=EVM, receiver=receiver)

    linked = StarknetWallet(starknet, "linked").address
    await agent.tool_context.context.connections.link(linked, "second")
    assert halts(await route("second")) == ["receiver_not_saved"]
    await save(agent, "No gas", linked, CHAIN_ID)
    reviews = [it["code"] for it in (await route(linked))["warnings"] if it["level"] == "review"]
    assert reviews == ["low_gas"]
    outsider = StarknetWallet(starknet, "outsider", registered=False).address
    lost = {"Inbound": INBOUND, "New": starknet.account("new", deployed=False)}
    for label, address in {"Outsider": outsider, **lost}.items():
        await save(agent, label, address, CHAIN_ID)
        assert halts(await route(label)) == [
            "pool_not_joined",
            *["receiver_unsafe"] * (label in lost),
        ]
    for shaped in ("0x" + "5" * 40, "0x" + "0" * 24 + "5" * 40):
        refused = await agent.refused("prepare_shield", amount="5", chain=EVM, receiver=shaped)
        assert refused["code"] == "invalid_address"
    assert halts(await route("Mine", "100")) == []
    assert halts(await route("Mine", "100.000001")) == ["policy_privacy_cap"]
    starknet_circle.pause()
    assert halts(await route("Mine")) == ["bridge_closed"]


async def test_a_pause_after_the_burn_leaves_the_usdc_in_the_starknet_wallet(
    agent, chain, starknet, starknet_wallet
):
    plan = await agent.call("prepare_shield", amount="60", chain=EVM)
    await burn(agent, chain, plan)
    starknet.pool.paused = True
    await sign(agent, starknet_wallet, plan)
    await until(agent, plan, "partial")
    view = await (await agent.caller(plan)).view()
    assert view["next_step"] is None
    assert "pool_paused" in halts(view)
    arrived = starknet.balance(starknet_wallet.address) - 1_000 * UNIT
    assert "on Starknet sandbox" in view["whereabouts"]

    starknet.pool.paused = False
    starknet.age()
    await sign(agent, starknet_wallet, plan)
    report = await until(agent, plan, "confirmed")
    assert arrived + fees_of(report)["bridge_fee"] == 60 * UNIT
    assert starknet.balance(starknet_wallet.address) == 1_000 * UNIT
    assert starknet.shielded(starknet_wallet.address) == 100 * UNIT + arrived - POOL_FEE
    for tool in ("get_earnings", "checkup", "list_plans", "get_history"):
        assert await agent.call(tool)
    assert "privacy_like_amount" in codes(await agent.call("prepare_unshield", amount="58"))


async def test_a_mint_that_a_stranger_sends_is_found_and_fresh_usdc_waits(agent, chain, starknet):
    wallet = StarknetWallet(starknet, "empty", strk=10**19)
    await save(agent, "Empty", wallet.address, CHAIN_ID)
    plan = await agent.call("prepare_shield", amount="20", chain=EVM, receiver="Empty")
    await burn(agent, chain, plan)
    chain.services.bridge.forward()
    await until(agent, plan, "partial")
    caller = await agent.caller(plan)
    assert halts(await caller.view()) == ["funds_too_new"]
    starknet.age()
    assert (await caller.view())["next_step"] == "then_shield"


async def test_a_vault_of_another_asset_is_swapped_on_the_way(agent, chain):
    deposit = await agent.call("prepare_deposit", chain=EVM, vault="sbETH", amount="1", token="ETH")
    await (await agent.caller(deposit)).sign_all(chain)
    plan = await agent.call("prepare_shield", amount="0.01", chain=EVM, from_vault="sbETH")
    assert halts(plan) == []
    assert "a swap, a bridge and a shield" in plan["summary"]


async def test_no_cash_out_or_payment_goes_to_starknet(agent):
    asked = {"chain": EVM, "to_chain": "starknet", "amount": "5", "receiver": "Mine"}
    for tool, more in (("prepare_cash_out", {}), ("prepare_send", {"token": "USDC"})):
        assert "Circle does not deliver" in (await agent.refused(tool, **asked, **more))["message"]


async def test_a_route_leaves_the_wallets_own_equal_shield_to_its_plan(
    agent, chain, starknet, starknet_wallet
):
    route = await agent.call("prepare_shield", amount="20", chain=EVM)
    await burn(agent, chain, route)
    await sign(agent, starknet_wallet, route)
    await until(agent, route, "partial")
    arrived = starknet.balance(starknet_wallet.address) - 1_000 * UNIT
    direct = await agent.call("prepare_shield", amount=decimal(arrived, 6))
    first, second = await agent.caller(route), await agent.caller(direct)
    opened = await first.open()
    assert await refusal(second, "open", **await second.consent()) == "twin_open"

    await first.answer(opened, state="rejected")
    opened = await second.open()
    starknet.ledger.holding = True
    await second.answer(opened, hash=starknet_wallet.send(opened))
    starknet.mine()
    assert (await agent.status(route))["status"] == "partial"
    assert (await agent.status(direct))["status"] == "confirmed"
    assert "funds_moved" in codes(await first.view())


async def test_the_page_does_not_call_the_wallet_that_shields_another_address(agent):
    plan = await agent.call("prepare_shield", amount="60", chain=EVM, receiver="Mine")
    view = await (await agent.caller(plan)).view()
    assert view["receiver_role"] == "The wallet that you must sign with on Starknet sandbox"
    assert view["receiver_name"] == "Mine"
    assert view["figures"][-1]["label"].startswith("You get")
    out = await agent.call("prepare_unshield", amount="10", to_chain=EVM, receiver="Fresh")
    view = await (await agent.caller(out)).view()
    assert view["figures"][-1]["label"].startswith("Another address gets")
