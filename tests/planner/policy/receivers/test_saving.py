"""Saving receivers, and naming them in a withdrawal."""

import asyncio

import pytest

from planner.errors import WetinkError
from planner.inputs.labels import is_label
from planner.policy.receivers import NEW_SECONDS
from planner.products.saved_receivers import save_receiver
from tests.planner.policy.receivers.test_rule import FRIEND, lookalike
from tests.planner.venues.autopools.envelopes import USDC, assert_halted, hold_shares, levels
from tests.support.stories import wait


@pytest.mark.parametrize(
    "label",
    ["", " ", "a" * 41, "mum.eth", "mum\uff0eeth", "0xMum", "\uff10x12", "ab" * 20, "base:mum",
     "mum 0x12", "=1+1", "-1", "mum\u202e", "mu\u200bm", "[red]mum", "\x1b[2Jmum"],
)  # fmt: skip
def test_a_label_cannot_pass_for_anything_else(label):
    assert not is_label(label)


async def test_a_label_is_found_however_it_is_spelt_and_settles_in_a_day(start_agent, chain):
    agent = await start_agent(WETINK_CHAINS="31337,base")
    context = agent.tool_context.context
    hold_shares(chain, 100 * USDC)
    await save_receiver(context, "Zo\u00eb's wallet", FRIEND.lower(), 31337, "usdc", "5")
    plan = await agent.withdraw(amount="10", receiver=" ZOE\u0308\u2019S  Wallet ")
    assert levels(plan) == {"receiver_new": "review"}
    assert FRIEND in plan["warnings"][0]["message"]
    assert f"{FRIEND} (Zo\u00eb's wallet)" in plan["summary"]
    for near in ("zoes wallet", "zo\u00eb"):
        arguments = {"chain": 31337, "vault": "sbUSD", "amount": "10", "receiver": near}
        refusal = await agent.refused("prepare_withdraw", **arguments)
        assert refusal["code"] == "unknown_receiver"
        assert "Zo\u00eb's wallet" in refusal["hint"]

    wait(agent, chain, NEW_SECONDS)
    assert levels(await agent.withdraw(amount="11", receiver=FRIEND)) == {}
    small = await agent.withdraw(amount="4.99", receiver=FRIEND)
    await assert_halted(agent, small, "receiver_below_least")
    await save_receiver(context, "zo\u00eb's WALLET", FRIEND, 31337)
    assert levels(await agent.withdraw(amount="4", receiver=FRIEND)) == {"receiver_new": "review"}

    await save_receiver(context, "Far", chain.stranger, "base")
    far = await agent.withdraw(amount="10", receiver="far")
    await assert_halted(agent, far, "receiver_wrong_chain")
    assert "is saved for Base" in far["warnings"][0]["message"]


async def test_what_cannot_be_saved_changes_nothing(agent, chain):
    context = agent.tool_context.context
    kept, _ = await save_receiver(context, "Kraken", FRIEND, 31337, "USDC", "10")
    for code, *arguments in [
        ("invalid_label", "kraken.eth", chain.stranger, 31337),
        ("invalid_address", "Kraken", FRIEND[:-1], 31337),
        ("wrong_chain_prefix", "Kraken", f"base:{FRIEND}", 31337),
        ("receiver_unsafe", "Kraken", chain.addresses.usdc, 31337),
        ("receiver_lookalike", "Kraken", lookalike(FRIEND), 31337),
        ("receiver_lookalike", "Me", lookalike(chain.owner), 31337),
        ("receiver_exists", "No minimum", FRIEND, 31337),
        ("unknown_token", "Kraken", FRIEND, 31337, "USCD"),
        ("invalid_argument", "Kraken", FRIEND, 31337, None, "10"),
        ("invalid_amount", "Kraken", FRIEND, 31337, "USDC", "max"),
    ]:
        with pytest.raises(WetinkError) as refusal:
            await save_receiver(context, *arguments)
        assert refusal.value.code == code
    assert await context.receivers.all() == (kept,)


async def test_saves_at_once_lose_nothing(start_agent):
    contexts = [(await start_agent()).tool_context.context for _ in range(2)]
    await asyncio.gather(
        *(
            save_receiver(contexts[n % 2], f"friend {n}", "0x" + f"{n:02}" * 20, 31337)
            for n in range(1, 13)
        )
    )
    assert len(await contexts[0].receivers.all()) == 12


async def test_a_change_reaches_a_plan_that_is_already_on_the_page(agent, chain):
    context = agent.tool_context.context
    hold_shares(chain, 100 * USDC)
    await save_receiver(context, "Kraken", FRIEND, 31337)
    wait(agent, chain, NEW_SECONDS)
    caller = await agent.caller(await agent.withdraw(amount="10", receiver="kraken"))
    consent = await caller.consent()
    assert consent["ticked"] == []

    await save_receiver(context, "Kraken", chain.stranger, 31337)
    (moved,) = (await caller.view())["warnings"]
    assert (moved["code"], FRIEND in moved["message"]) == ("receiver_changed", True)
    assert not (await caller.post("open", **consent)).is_success

    await save_receiver(context, "Kraken", FRIEND, 31337, "USDC", "11")
    assert levels(await caller.view()) == {"receiver_below_least": "halt"}
    assert not (await caller.post("open", **await caller.consent())).is_success
