"""Each limit against the chain, and the way home that none of them closes."""

from planner.config.builtin import builtin_chains
from tests.planner.config.editing import edited_config
from tests.planner.policy.conftest import set_clock
from tests.planner.products.vaults.test_moves import move
from tests.planner.venues.autopools.envelopes import USDC, assert_halted, hold_shares, levels, sign
from tests.support.stories import asked_deposit, codes


async def test_cap_review_vaults_and_slippage(under, chain):
    agent = await under(
        'plan_cap_usd = 1000\nreview_above_usd = 500\nallowed_vaults = ["SBusd"]\n'
        "max_slippage_bps = 20",
        WETINK_ALLOW_FORCE="1",
    )
    assert levels(await agent.deposit("500")) == {}
    reviewed = await agent.deposit("1000")
    assert levels(reviewed) == {"policy_review_above": "review"}
    caller = await agent.caller(reviewed)
    unticked = await caller.post("open", **await caller.consent(ticked=[]))
    assert unticked.json()["code"] == "review_needed"

    over = await agent.deposit("1000.000001", force=True)
    await assert_halted(agent, over, "policy_plan_cap")
    assert over["warnings"][0]["message"] == (
        "This moves $1,000.000001, over the cap of $1,000 a plan (plan_cap_usd)."
    )
    await assert_halted(agent, await agent.deposit("1" + "0" * 40), "policy_plan_cap")
    await assert_halted(agent, await agent.deposit("1", slippage_bps=21), "policy_slippage")
    elsewhere = await agent.deposit("1", vault="sbVault")
    await assert_halted(agent, elsewhere, "policy_vault_not_allowed")
    hold_shares(chain, 100 * USDC)
    await assert_halted(agent, await move(agent, amount="1"), "policy_vault_not_allowed")


async def test_closing_time_stops_a_plan_that_was_prepared_before_it(under):
    agent = await under('hours = "18:00-21:30"\ntime_zone = "asia/tokyo"')
    caller = await agent.caller(await agent.deposit())
    consent = await caller.consent()
    set_clock(agent, 12.5, days_on=0)
    assert codes(await caller.view()) == ["policy_hours"]
    assert (await caller.post("open", **consent)).json()["code"] == "plan_halted"
    assert not (await agent.call("policy_status"))["within_hours"]


async def test_nothing_keeps_the_owner_from_their_own_money(under, chain):
    hold_shares(chain, 1000 * USDC)
    await sign(staker := await under(""), chain, await staker.deposit("100"))
    agent = await under(
        "plan_cap_usd = 0\ndaily_budget_usd = 0\nreview_above_usd = 0\nvault_exposure_usd = 0\n"
        'total_exposure_usd = 0\nallowed_vaults = []\nhours = "01:00-02:00"'
    )
    paid_away = await agent.withdraw(amount="1", receiver=chain.stranger)
    assert {"policy_plan_cap", "policy_daily_budget", "policy_hours"} <= set(codes(paid_away))
    unstake = await agent.call("prepare_unstake", chain=31337, vault="sbUSD")
    await sign(agent, chain, unstake)
    everything = await agent.withdraw(amount="max")
    assert levels(everything) == {}
    await sign(agent, chain, everything)
    assert chain.balance(chain.addresses.usd_pool, chain.owner) == 0


async def test_exposure_is_what_is_held_and_what_is_in_flight(under, chain):
    hold_shares(chain, 500 * USDC)
    agent = await under("vault_exposure_usd = 1000\ntotal_exposure_usd = 1200")
    await assert_halted(agent, await agent.deposit("501"), "policy_vault_exposure")
    plan, caller, opened = await asked_deposit(agent, chain, "400")
    await assert_halted(agent, await agent.deposit("101"), "policy_vault_exposure")
    await caller.answer(opened, state="rejected")
    await sign(agent, chain, plan)

    exposure = (await agent.call("policy_status"))["exposure"]
    assert (round(float(exposure["usd"])), round(float(exposure["left_usd"]))) == (900, 300)
    assert levels(await agent.deposit("100")) == {}
    elsewhere = await agent.deposit("301", vault="sbVault")
    await assert_halted(agent, elsewhere, "policy_total_exposure")
    assert "halt" not in levels(await move(agent, amount="400")).values()
    unlisted = chain.add_pool(chain.addresses.usdc, "two")[0]
    await assert_halted(agent, await agent.deposit("1", vault=unlisted), "policy_total_exposure")


async def test_a_chain_that_cannot_be_read_fails_closed(start_agent, world, tmp_path):
    config = edited_config(world, tmp_path, append="[policy]\ntotal_exposure_usd = 1000000")
    unreadable = next(iter(builtin_chains()))
    agent = await start_agent(WETINK_CONFIG=config, WETINK_CHAINS=f"31337,{unreadable}")
    await assert_halted(agent, await agent.deposit("1"), "policy_unpriced")
    exposure = (await agent.call("policy_status"))["exposure"]
    assert (exposure["usd"], exposure["left_usd"]) == (None, None)
    assert {each["chain_id"] for each in exposure["gaps"]} == {int(unreadable)}
