"""Starting a cash-out draws on the limits, once. Bringing it home never waits for them."""

import pytest

from planner.products.saved_receivers import save_receiver
from tests.planner.config.editing import edited_config
from tests.planner.policy.conftest import set_clock
from tests.planner.policy.test_budget import budget
from tests.planner.products.cash_out.stories import ROUTE, USDC, burned, burns, invest, usdc_of
from tests.planner.venues.autopools.envelopes import assert_halted, levels, sign
from tests.support.caller import send

NOON_ONLY = 'daily_budget_usd = 600\nhours = "11:00-13:00"'


@pytest.fixture
async def limited(start_bridge_agent, bridge_world, tmp_path):
    config = edited_config(bridge_world, tmp_path, append=f"[policy]\n{NOON_ONLY}")
    agent = await start_bridge_agent(WETINK_CONFIG=config)
    set_clock(agent, 12)
    return agent


async def test_a_burn_is_charged_once_and_its_mint_is_never_blocked(limited, bridge):
    bridge.iris.forwarding = "fails"
    plan, caller = await burned(limited, bridge)
    assert (await limited.status(plan))["status"] == "settling"
    assert await budget(limited) == ("500", "0", "100")
    more = await limited.call("prepare_cash_out", **ROUTE, amount="101")
    await assert_halted(limited, more, "policy_daily_budget")

    set_clock(limited, 13.5, days_on=0)
    opened = await caller.open()
    assert await budget(limited) == ("500", "0", "100")
    await caller.answer(opened, hash=send(bridge.destination, opened["transaction"]))
    assert (await limited.status(plan))["status"] == "confirmed"
    assert await budget(limited) == ("500", "0", "100")


@pytest.mark.parametrize("amount", ["500", "max"])
async def test_an_exit_is_charged_and_its_burn_goes_on_after_hours(limited, bridge, amount):
    source = bridge.source
    invest(source, source.addresses.usd_pool, (500 if amount == "max" else 2_000) * USDC)
    held = usdc_of(source)
    plan = await limited.call("prepare_cash_out", **ROUTE, amount=amount, from_vault="sbUSD")
    caller = await limited.caller(plan)
    while usdc_of(source) == held:
        await caller.sign_next(source)
    assert (await limited.status(plan))["status"] == "partial"
    charged = await budget(limited)
    assert (round(float(charged[0]) * USDC), charged[1]) == (usdc_of(source) - held, "0")

    set_clock(limited, 13.5, days_on=0)
    await caller.sign_all(source)
    assert ((await limited.status(plan))["status"], burns(bridge)) == ("confirmed", 1)
    assert await budget(limited) == charged


async def test_only_a_cash_out_to_the_owner_on_its_own_chain_is_free(limited, bridge):
    source, here = bridge.source, {"chain": 31337, "to_chain": 31337}
    invest(source, source.addresses.usd_pool, 2_000 * USDC)
    home = await limited.call("prepare_cash_out", **here, amount="1000", from_vault="sbUSD")
    await sign(limited, source, home)
    assert await budget(limited) == ("0", "0", "600")

    await save_receiver(limited.tool_context.context, "Ada", source.stranger, 31338, "USDC", "100")
    set_clock(limited, 12.5)
    asked = {"receiver": "ada", "amount": "200"}
    misplaced = await limited.call("prepare_cash_out", **here | asked)
    await assert_halted(limited, misplaced, "receiver_wrong_chain")
    # The fees leave less than her least amount.
    short = await limited.call("prepare_cash_out", **ROUTE | asked | {"amount": "100"})
    await assert_halted(limited, short, "receiver_below_least")
    plan, _ = await burned(limited, bridge, **asked)
    assert levels(plan) == {"mint_not_credited": "warn"}
    assert (await limited.status(plan))["status"] == "confirmed"
    assert await budget(limited) == ("200", "0", "400")

    await limited.tool_context.context.receivers.remove("Ada")
    payment = await limited.call("prepare_cash_out", **here, amount="50", receiver=source.stranger)
    await sign(limited, source, payment)
    assert await budget(limited) == ("250", "0", "350")
