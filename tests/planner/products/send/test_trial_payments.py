"""A first large payment offers a small test first, in chat and on the page."""

import asyncio
import re

import pytest

from planner.products.saved_receivers import save_receiver
from tests.planner.policy.receivers.stories import link_wallet
from tests.planner.products.cash_out.stories import ROUTE, USDC, invest, usdc_of
from tests.planner.products.send.stories import THREE, held
from tests.support.caller import Caller
from tests.support.stories import codes, refusal

ANN, BEN, CY = THREE


async def send(agent, amount, receiver=ANN, token="USDC"):
    return await agent.call(
        "prepare_send", chain=31337, token=token, amount=amount, receiver=receiver
    )


def offered(plan):
    """The tool and the arguments that each note gives the agent."""
    notes = [each for each in plan["warnings"] if each["code"] == "first_payment"]
    assert {each["level"] for each in notes} <= {"info"}
    calls = [re.search(r"call (\w+)\((.*?)\)", each["message"]).groups() for each in notes]
    return [(tool, dict(re.findall(r'(\w+)="(.*?)"', text))) for tool, text in calls]


async def trial_page(page, address=ANN):
    token = (await page.ok("test-payment", address=address))["token"]
    return Caller(page.http, f"{page.origin}/sign#{token}")


async def test_the_offer_stands_until_a_payment_is_confirmed(agent, chain):
    assert offered(await send(agent, "999.99")) == []
    plan = await send(agent, "1000")
    page, [(tool, arguments)] = await agent.caller(plan), offered(plan)
    trial = await agent.call(tool, **arguments)
    assert (codes(trial), len((await page.view())["trial_offers"])) == (["receiver_not_owner"], 1)
    await (await agent.caller(trial)).sign_all(chain)
    assert usdc_of(chain, ANN) == 5 * USDC

    view = await page.view()
    assert (view["trial_offers"], codes(view)) == ([], ["receiver_not_owner"])
    assert await refusal(page, "test-payment", address=ANN) == "no_test_payment"
    assert offered(await send(agent, "2", token="ETH")) == []
    assert offered(await send(agent, "2", BEN, "ETH"))[0][1]["amount"] == "0.002"


async def test_each_large_payee_is_offered_what_it_takes(agent):
    context = agent.tool_context.context
    await save_receiver(context, "Ann", ANN, 31337, "USDC", "25")
    await save_receiver(context, "Ben", BEN, 31337, "USDC", "900")
    amounts = {"Ann": "1500", "Ben": "1500", CY: "20"}
    payments = [{"receiver": to, "amount": amount} for to, amount in amounts.items()]
    plan = await agent.call("prepare_send", chain=31337, token="USDC", payments=payments)
    assert [(it["receiver"], it["amount"]) for _, it in offered(plan)] == [(ANN, "25")]
    assert offered(await send(agent, "9000000", CY)) == []


async def test_the_page_drafts_a_few_for_the_plan_s_own_wallet(start_agent, chain, owner):
    agent = await start_agent(WETINK_OWNER="")
    await link_wallet(agent, owner)
    page = await agent.caller(await send(agent, "2", token="ETH"))
    await link_wallet(agent, chain.stranger)
    assert await refusal(page, "test-payment", address=BEN) == "no_test_payment"
    for _ in range(3):
        first, second = await asyncio.gather(trial_page(page), trial_page(page))
        assert (first.token, (await first.view())["owner"]) == (second.token, owner)
        await first.ok("cancel")
    assert await refusal(page, "test-payment", address=ANN) == "no_test_payment"
    assert (len((await agent.call("list_plans"))["plans"]), held(chain, "ETH", ANN)) == (4, 0)


async def test_it_comes_out_of_the_same_vault(agent, chain):
    invest(chain, chain.addresses.vault, 2000 * USDC)
    page = await agent.caller(await agent.withdraw(vault="sbVault", amount="1500", receiver=ANN))
    before = usdc_of(chain)
    await (await trial_page(page)).sign_all(chain)
    assert (usdc_of(chain, ANN), usdc_of(chain)) == (5 * USDC, pytest.approx(before, abs=USDC / 10))
    assert (await page.view())["trial_offers"] == []


async def test_across_chains_a_name_halts_and_a_test_is_minted(start_bridge_agent, bridge):
    agent, here = await start_bridge_agent(WETINK_OWNER=""), bridge.source
    await link_wallet(agent, here.owner)
    await link_wallet(agent, ANN, "savings")
    request = ROUTE | {"amount": "1500", "receiver": "savings"}
    assert "receiver_not_saved" in codes(await agent.call("prepare_cash_out", **request))
    await (await agent.caller(await send(agent, "1", "savings"))).sign_all(here)

    await save_receiver(agent.tool_context.context, "Savings", ANN, 31338, "USDC", "10")
    plan = await agent.call("prepare_cash_out", **request)
    page, [(tool, arguments)] = await agent.caller(plan), offered(plan)
    in_chat = await agent.call(tool, **arguments)
    assert (tool, in_chat["effects"][-1]["at_least"]["decimal"]) == ("prepare_cash_out", "10")
    trial = await trial_page(page)
    await trial.sign_all(here)
    assert (await agent.outcome(await trial.view()))["status"] == "confirmed"
    assert usdc_of(bridge.destination, ANN) >= 10 * USDC
    assert (await page.view())["trial_offers"] == []
