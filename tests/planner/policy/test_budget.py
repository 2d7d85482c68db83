"""The budget follows the money: reserved at the prompt, and settled by the chain."""

from planner.policy.inputs import Holdings
from planner.products.saved_receivers import save_receiver
from planner.store.spending import Spending, Usage
from planner.store.tables import charges
from sandbox.chain import ETHER
from tests.planner.policy.conftest import set_clock
from tests.planner.products.vaults.test_moves import move, sign_exit
from tests.planner.venues.autopools.envelopes import USDC, assert_halted, hold_shares, levels, sign
from tests.support.caller import send, send_prepared
from tests.support.stories import approve_ahead, asked_deposit, codes


async def budget(agent):
    """Spent, reserved and left."""
    found = (await agent.call("policy_status"))["budget"]
    return found["spent_usd"], found["reserved_usd"], found["left_usd"]


async def decisions(agent, plan):
    log = await agent.tool_context.context.plans.look(lambda store: store.events(plan["plan_id"]))
    return [each.detail.split(" (")[0] for each in log if each.kind == "policy"]


async def test_reserved_at_the_prompt_given_back_unsent_and_spent_once_mined(under, chain):
    agent = await under('daily_budget_usd = "1,000.50"')
    first, second = await agent.deposit("600"), await agent.deposit("400.500001")
    caller, other = await agent.caller(first), await agent.caller(second)
    consent = await other.consent()
    assert await budget(agent) == ("0", "0", "1000.5")

    approval = await caller.open()
    assert await budget(agent) == ("0", "600", "400.5")
    for _ in range(2):
        assert (await other.post("open", **consent)).json()["code"] == "plan_halted"
    view = await other.view()
    assert (codes(view), view["drift"]["kind"], view["terms"]) == (
        ["policy_daily_budget"],
        "none",
        None,
    )
    await caller.answer(approval, state="rejected")
    assert await budget(agent) == ("0", "0", "1000.5")

    await sign(agent, chain, first)
    assert await budget(agent) == ("600", "0", "400.5")
    await assert_halted(agent, await agent.deposit("401"), "policy_daily_budget")
    await sign(agent, chain, await agent.deposit("400.5"))
    assert await budget(agent) == ("1000.5", "0", "0")
    assert await decisions(agent, first) == ["allow"] * 4
    assert await decisions(agent, second) == ["allow", "halt: policy_daily_budget"]

    set_clock(agent, 0.01)
    assert await budget(agent) == ("0", "0", "1000.5")


async def test_the_receiver_rules_decisions_are_logged(under, chain):
    hold_shares(chain, 100 * USDC)
    strict = await under("saved_receivers_only = true")
    halted = await strict.withdraw(amount="1", receiver=chain.stranger)
    assert await decisions(strict, halted) == ["halt: receiver_not_saved"]

    await save_receiver(strict.tool_context.context, "Ada", chain.stranger, 31337)
    plan = await strict.withdraw(amount="2", receiver="Ada")
    caller = await strict.caller(plan)
    consent = await caller.consent()
    await strict.tool_context.context.receivers.remove("Ada")
    assert (await caller.post("open", **consent)).json()["code"] == "plan_halted"
    assert await decisions(strict, plan) == ["review: receiver_new", "halt: receiver_not_saved"]


async def test_a_released_request_still_counts_and_so_does_each_sending(under, chain):
    agent = await under("daily_budget_usd = 2500")
    plan, caller, first = await asked_deposit(agent, chain)
    second = await caller.open(released=[first["attempt"]])
    assert await budget(agent) == ("0", "2000", "500")
    third = await caller.view(released=[first["attempt"], second["attempt"]])
    assert "policy_daily_budget" in codes(third)

    hashes = [send(chain, each["transaction"]) for each in (first, second)]
    assert "sent_twice" in codes(await agent.report(plan, hashes))
    assert await budget(agent) == ("2000", "0", "500")


async def test_a_request_open_across_midnight_counts_on_both_days(under, chain):
    agent = await under("daily_budget_usd = 1500")
    set_clock(agent, 23.85, days_on=0)
    plan, caller, opened = await asked_deposit(agent, chain)
    set_clock(agent, 0.001)
    await assert_halted(agent, await agent.deposit("501"), "policy_daily_budget")
    await caller.answer(opened, hash=send(chain, opened["transaction"]))
    assert (await agent.outcome(plan))["status"] == "confirmed"
    assert await budget(agent) == ("1000", "0", "500")


async def test_calls_sent_without_the_page_or_after_a_faked_rejection_count(under, chain):
    agent = await under("daily_budget_usd = 1500")
    plan, caller, opened = await asked_deposit(agent, chain)
    await caller.answer(opened, state="rejected")
    await agent.report(plan, [send(chain, opened["transaction"])])
    plan = await agent.deposit("200")
    await agent.report(plan, send_prepared(chain, plan))
    assert await budget(agent) == ("1200", "0", "300")


async def test_a_move_counts_once_and_a_payment_counts_but_an_exit_does_not(under, chain):
    hold_shares(chain, 2000 * USDC)
    agent = await under("daily_budget_usd = 600")
    plan = await move(agent, amount="400")
    caller = await sign_exit(agent, chain, plan)
    spent = (await budget(agent))[0]
    # The shares that were really burnt, and not the most that slippage allowed.
    assert 399.99 < float(spent) < 400.01
    await caller.sign_all(chain)
    assert (await agent.outcome(plan))["status"] == "confirmed"
    assert (await budget(agent))[:2] == (spent, "0")

    too_much = await agent.withdraw(amount="201", receiver=chain.stranger)
    await assert_halted(agent, too_much, "policy_daily_budget")
    await sign(agent, chain, await agent.withdraw(amount="150", receiver=chain.stranger))
    await sign(agent, chain, await agent.withdraw(amount="max"))
    assert 549.99 < float((await budget(agent))[0]) < 550.01


async def test_ether_is_priced_by_the_feed_and_a_stale_feed_fails_closed(under, chain):
    agent = await under("daily_budget_usd = 1000000")
    held = (await agent.call("get_positions", chain=31337))["balances"][0]
    price = float(held["usd"]) * ETHER / int(held["raw"])
    await sign(agent, chain, await agent.deposit("2", vault="sbETH", token="ETH"))
    assert round(float((await budget(agent))[0])) == round(2 * price) > 0

    chain.rpc("anvil_setCode", chain.addresses.price_feed, "0x")
    await assert_halted(agent, await agent.deposit("1", vault="sbETH"), "policy_unpriced")
    assert levels(await agent.deposit("5")) == {}
    await sign(agent, chain, await agent.withdraw(vault="sbETH", amount="max"))


async def test_reverts_give_the_budget_back_and_open_the_breaker(under, chain):
    agent = await under("daily_budget_usd = 5000\nbreaker_failures = 2")
    hold_shares(chain, 100 * USDC)
    approve_ahead(chain)
    caller = await agent.caller(await agent.deposit("7"))
    for _ in range(3):
        await caller.answer(await caller.open(), state="rejected")
    for amount in ("10", "20"):
        plan, asked, opened = await asked_deposit(agent, chain, amount)
        approve_ahead(chain, amount=0)
        await asked.answer(opened, hash=send(chain, opened["transaction"]))
        assert (await agent.outcome(plan))["status"] == "failed"
    assert await budget(agent) == ("0", "0", "5000")
    assert "policy_breaker" in codes(await caller.view())

    set_clock(agent, 12, days_on=3)
    await assert_halted(agent, await agent.deposit("30"), "policy_breaker")
    await sign(agent, chain, await agent.withdraw(amount="max"))
    assert len(await agent.tool_context.context.plans.reset_breaker()) == 2
    assert levels(await agent.deposit("30")) == {}


async def test_a_check_does_the_same_work_whatever_the_history(under, owner):
    agent = await under("daily_budget_usd = 1000")
    context, plan_id = agent.tool_context.context, (await agent.deposit())["plan_id"]
    row = {"plan_id": plan_id, "scope": "local", "owner": owner, "chain_id": 31337, "block": 1}
    row |= {"step_id": "deposit", "usd": USDC, "counted": True, "mined_at": 1}

    def steps_after(connection, keys):
        connection.execute(charges.insert(), [row | {"key": str(key)} for key in keys])
        steps, driver = [], connection.connection.driver_connection
        driver.set_progress_handler(lambda: steps.append(1), 1)
        spending = Spending(connection, "local", context.plans.now())
        assert spending.today() == Usage(spent=0, reserved=0)
        assert spending.in_flight(Holdings(wallets=(owner,))) == spending.failures() == []
        driver.set_progress_handler(None, 1)
        return len(steps)

    few = await context.database.write(lambda it: steps_after(it, range(1_000)))
    many = await context.database.write(lambda it: steps_after(it, range(1_000, 100_000)))
    assert 0 < many < 2 * few < 1_000
