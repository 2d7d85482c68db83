"""Payments out of a vault, and to another chain."""

import pytest

from planner.chains.evm.abi.codec import checksum
from planner.policy.receivers import SavedReceiver
from tests.planner.products.cash_out.stories import USDC, invest, usdc_of
from tests.planner.products.routes.stories import sign, wallet
from tests.support.stories import codes

ANN, BEN, CAL = (checksum("0x" + digit * 40) for digit in "abc")
THREE = {ANN: 10, BEN: 20, CAL: 30}
PAYMENTS = [{"receiver": who, "amount": str(amount)} for who, amount in THREE.items()]


async def sending(agent, **arguments):
    return await agent.call("prepare_send", **{"chain": 31337, "token": "USDC"} | arguments)


@pytest.mark.parametrize("vault", ["sbVault", "sbUSD"])
async def test_three_people_are_paid_from_a_vault(bridge, bridge_agent, vault):
    here, at = bridge.source, bridge.source.addresses
    invest(here, at.vault if vault == "sbVault" else at.usd_pool, 100 * USDC)
    before = usdc_of(here)
    plan = await sending(bridge_agent, payments=PAYMENTS, from_vault=vault)
    caller = await sign(bridge_agent, bridge, plan, until="pay_3")
    assert "About 30" not in str((await caller.view())["warnings"])
    await sign(bridge_agent, bridge, plan)
    assert (await bridge_agent.status(plan))["status"] == "confirmed"
    assert {who: usdc_of(here, who) / USDC for who in THREE} == THREE
    assert 0 <= usdc_of(here) - before < USDC // 2
    assert round(float((await bridge_agent.call("policy_status"))["budget"]["spent_usd"])) == 60


async def test_the_coin_is_paid_out_of_a_dollar_vault(bridge, bridge_agent):
    here = bridge.source
    invest(here, here.addresses.vault, 1_000 * USDC)
    before = wallet(bridge)
    plan = await sending(
        bridge_agent, token="ETH", amount="0.1", receiver=ANN, from_vault="sbVault"
    )
    assert "route_surplus" in codes(plan)
    await sign(bridge_agent, bridge, plan)
    assert (int(here.rpc("eth_getBalance", ANN, "latest"), 16), wallet(bridge)) == (10**17, before)


async def test_all_of_a_vault_goes_to_one_receiver(bridge, bridge_agent):
    here = bridge.source
    invest(here, here.addresses.vault, 100 * USDC)
    before = usdc_of(here)
    plan = await sending(bridge_agent, amount="max", receiver=ANN, from_vault="sbVault")
    here.move_price(here.addresses.vault, -20)
    await sign(bridge_agent, bridge, plan)
    assert (usdc_of(here), here.balance(here.addresses.vault, here.owner)) == (before, 0)
    assert round(usdc_of(here, ANN) / USDC, 2) == 99.8


@pytest.mark.parametrize("amount", ["250", "0.1"])
async def test_an_exchange_on_another_chain_gets_a_plain_transfer(bridge, bridge_agent, amount):
    there, ask = bridge.destination, {"amount": amount, "receiver": ANN, "to_chain": 31338}
    assert "receiver_not_saved" in codes(await sending(bridge_agent, **ask))

    await bridge_agent.tool_context.context.receivers.save(
        SavedReceiver(label="Exchange", address=ANN, chain_id=31338, saved_at=0), None
    )
    before, plan = usdc_of(there), await sending(bridge_agent, **ask | {"receiver": "Exchange"})
    assert "mint_not_credited" not in codes(plan)
    await sign(bridge_agent, bridge, plan)
    last = (await bridge_agent.status(plan))["transactions"][-1]
    sent = there.rpc("eth_getTransactionByHash", last["hash"])
    assert (sent["from"], sent["to"]) == (there.owner.lower(), there.addresses.usdc.lower())
    assert usdc_of(there, ANN) == round(float(amount) * USDC)
    assert 0 <= usdc_of(there) - before < USDC // 100
