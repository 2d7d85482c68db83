"""Two processes share a folder and not their settings. The page is never the looser of the two."""

import pytest

from planner.config.builtin import builtin_chains
from tests.planner.config.editing import eventually
from tests.planner.venues.autopools.envelopes import USDC, hold_shares, levels, sign
from tests.planner.venues.autopools.test_wrapping import wrapped
from tests.support.agent import in_process_agent
from tests.support.caller import Caller
from tests.support.stories import approve_ahead


@pytest.fixture
async def page(start_agent, config, chain):
    """The process that holds the port, with no limits of its own."""
    approve_ahead(chain)
    holder = await start_agent(**config.variables)
    await holder.tool_context.page_origin()
    return holder


async def refusal(caller, consent):
    return (await caller.post("open", **consent)).json().get("code")


async def test_a_profile_from_a_variable_holds_on_the_page(page, start_agent, config, chain):
    chat = await start_agent(**config.variables, WETINK_PROFILE="conservative")
    plan = await chat.deposit("303")
    caller = await chat.caller(plan)
    assert levels(await caller.view()) == levels(plan) == {"policy_review_all": "review"}
    assert await refusal(caller, await caller.consent(ticked=[])) == "review_needed"
    await sign(chat, chain, plan)
    assert levels(await (await page.caller(await page.deposit("1"))).view()) == {}


async def test_the_budget_of_another_file_holds_on_the_page(page, start_agent, other_config, chain):
    chat = await start_agent(**other_config.write("daily_budget_usd = 150").variables)
    before = chain.balance(chain.addresses.usdc, chain.owner)
    first, second = await chat.deposit("100"), await chat.deposit("101")
    caller = await chat.caller(second)
    consent = await caller.consent()
    await sign(chat, chain, first)
    assert await refusal(caller, consent) == "plan_halted"
    assert before - chain.balance(chain.addresses.usdc, chain.owner) == 100 * USDC

    other_config.write("daily_budget_usd = 201")
    await chat.call("policy_status")
    assert await refusal(caller, consent) is None


async def test_the_pages_own_limits_hold_too(page, start_agent, config, other_config):
    chat = await start_agent(**other_config.write("review_all = true").variables)
    config.write("plan_cap_usd = 5\nreview_all = true")
    view = await (await chat.caller(await chat.deposit("6"))).view()
    assert [each["code"] for each in view["warnings"]] == ["policy_plan_cap", "policy_review_all"]


async def test_loosening_the_shared_file_frees_the_plan_of_a_process_that_has_gone(
    page, environment, config
):
    config.write("review_above_usd = 10")
    variables = environment | config.variables | {"WETINK_PROFILE": "conservative"}
    async with in_process_agent(variables, {}) as chat:
        caller = Caller(page.http, await chat.link(await chat.deposit("100")))
    assert set(levels(await caller.view())) == {"policy_review_above", "policy_review_all"}
    config.write()
    assert set(levels(await caller.view())) == {"policy_review_all"}
    config.write("review_all = false")
    assert levels(await caller.view()) == {}


async def test_later_edits_of_the_other_file_reach_the_page(page, start_agent, other_config, chain):
    hold_shares(chain, 100 * USDC)
    chat = await start_agent(**other_config.variables)
    deposit = await chat.caller(await chat.deposit("10"))
    payment = await chat.caller(await chat.withdraw(amount="1", receiver=chain.stranger))
    way_out = await chat.withdraw(amount="2")

    closed = {'symbol = "sbUSD"': 'symbol = "sbUSD", deprecated = true'}
    other_config.write("saved_receivers_only = true", replace=closed)
    view = await eventually(deposit.view, lambda it: it["warnings"])
    assert (levels(view), view["terms"]) == ({"vault_deprecated": "halt"}, None)
    assert levels(await payment.view()) == {"receiver_not_saved": "halt"}
    await sign(chat, chain, way_out)


async def test_exposure_is_added_up_over_the_vaults_that_the_chat_lists(
    page, start_agent, config, other_config, chain
):
    listed = f'{{venue = "autopools", symbol = "sbUSD", address = "{chain.addresses.usd_pool}"}},'
    config.write(replace={listed: ""})
    chat = await start_agent(**other_config.write("total_exposure_usd = 100").variables)
    caller = await chat.caller(await chat.deposit("60", vault="sbVault"))
    assert "halt" not in levels(await caller.view()).values()
    hold_shares(chain, 50 * USDC)
    assert levels(await caller.view()).get("policy_total_exposure") == "halt"


async def test_exposure_is_added_up_over_the_chains_that_the_chat_uses(page, start_agent, config):
    chat = await start_agent(
        **config.variables, WETINK_CHAINS=f"31337,{next(iter(builtin_chains()))}"
    )
    caller = await chat.caller(await chat.deposit("1"))
    config.write("total_exposure_usd = 1000")
    assert levels(await caller.view()) == levels(await chat.deposit("2"))
    assert levels(await caller.view()) == {"policy_unpriced": "halt"}


async def test_a_plan_of_the_last_release_keeps_the_reviews_of_its_chat(
    page, start_agent, other_config
):
    chat = await start_agent(**other_config.write("review_all = true").variables)
    plan = await chat.deposit("1")

    def forget(stored, _store):
        stored.baseline = stored.baseline.model_copy(update={"config": None})

    await chat.tool_context.context.plans.update(plan["plan_id"], forget)
    assert levels(await (await chat.caller(plan)).view()) == {"policy_review_all": "review"}


async def test_a_cap_that_is_set_after_the_wrap_stops_the_deposit(page, config, chain):
    _, caller = await wrapped(page, chain)
    config.write("plan_cap_usd = 10")
    await page.call("policy_status")
    view = await caller.view()
    assert (view["terms"], levels(view)) == (None, {"policy_plan_cap": "halt"})


async def test_a_swap_is_priced_by_the_pegs_of_both(
    start_agent, config, other_config, chain, world
):
    dai = next(line for line in world.config.read_text().splitlines() if '"DAI"' in line)
    config.write(replace={dai: dai.partition(", peg")[0] + "},"})
    await (await start_agent(**config.variables)).tool_context.page_origin()
    chat = await start_agent(**other_config.variables)
    caller = await chat.caller(await chat.deposit("100", token="DAI"))
    chain.services.lie = "price"
    found = levels(await caller.view())
    assert (found["swap_price_unchecked"], found["swap_price_poor"]) == ("review", "halt")
