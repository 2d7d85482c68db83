"""A step is sent once, and holding the link gives no say over the person's wallet request."""

import asyncio

from tests.support.caller import send
from tests.support.stories import approve_ahead, asked_deposit, codes, pass_time, refusal, staked


async def test_of_many_opens_at_once_one_wins(agent, chain):
    caller = await agent.caller(await agent.deposit())
    consent = await caller.consent()
    responses = await asyncio.gather(*(caller.post("open", **consent) for _ in range(8)))
    assert sorted(each.status_code for each in responses) == [200] + [409] * 7


async def test_a_second_holder_cannot_close_or_cancel_the_persons_attempt(agent, chain):
    plan, _, opened = await asked_deposit(agent, chain)
    other = await agent.caller(plan)
    guess = {"attempt": opened["attempt"], "secret": "guess"}
    assert await refusal(other, "close", state="rejected", **guess) == "not_your_attempt"
    assert await refusal(other, "report", hash="0x" + "11" * 32, **guess) == "not_your_attempt"
    assert await refusal(other, "cancel") == "attempt_open"
    assert (await agent.refused("cancel_plan", plan_id=plan["plan_id"]))["code"] == "attempt_open"
    assert opened["secret"] not in str(await other.view())
    assert (await agent.status(plan))["status"] == "awaiting_signature"


async def test_a_release_binds_only_the_browser_that_made_it(agent, chain):
    approve_ahead(chain)
    plan = await agent.deposit()
    person, other = await agent.caller(plan), await agent.caller(plan)
    consent = await person.consent()
    opened = await person.ok("open", **consent)

    await other.answer(await other.open(released=[opened["attempt"]]), state="rejected")
    view = await person.view()
    assert (view["status"], view["terms"]) == ("awaiting_signature", None)
    assert [each["id"] for each in view["attempts"]] == [opened["attempt"]]
    assert await refusal(person, "open", **consent) == "attempt_open"
    assert await refusal(other, "cancel") == "attempt_open"

    await person.answer(opened, hash=send(chain, opened["transaction"]))
    assert (await agent.outcome(plan))["status"] == "confirmed"


async def test_accepted_drift_and_ticks_bind_only_the_browser_that_made_them(agent, chain):
    plan = await agent.deposit(slippage_bps=150)
    person, other = await agent.caller(plan), await agent.caller(plan)
    stale = await person.consent()
    chain.move_price(chain.addresses.usd_pool, 300)

    offer = (await other.view())["offer"]
    assert (await other.view(accepted=offer))["terms"]
    await other.answer(await other.open(), state="withdrawn")

    view = await person.view()
    assert (view["drift"]["kind"], view["terms"], codes(view)) == (
        "beyond",
        None,
        ["high_slippage"],
    )
    assert await refusal(person, "open", **stale) == "price_moved"
    assert await refusal(person, "open", **await person.consent(ticked=[])) == "review_needed"


async def test_terms_are_good_for_their_own_plan_only(agent, chain):
    small, large = (
        await agent.caller(await agent.deposit("1")),
        await agent.caller(await agent.deposit()),
    )
    loose = await small.consent()
    assert await refusal(large, "open", **loose) == "bad_terms"


async def test_a_stale_tab_cannot_ask_for_a_step_that_is_done(agent, chain):
    plan = await agent.deposit()
    caller = await agent.caller(plan)
    stale = await caller.consent()
    await caller.sign_next(chain)
    assert await refusal(caller, "open", **stale) == "plan_moved"
    await caller.sign_next(chain)
    assert await refusal(caller, "open", **stale | {"step": "deposit"}) == "plan_finished"


async def test_a_knowing_second_send_that_is_also_mined_says_sent_twice(agent, chain):
    plan, caller, first = await asked_deposit(agent, chain)
    second = await caller.open(released=[first["attempt"]])
    await caller.answer(second, hash=send(chain, second["transaction"]))
    assert codes(await agent.status(plan)) == ["request_outstanding"]
    once = staked(chain)

    send(chain, first["transaction"])
    result = await agent.status(plan)
    assert (result["status"], codes(result)) == ("confirmed", ["sent_twice"])
    assert staked(chain) > once


async def test_an_answered_attempt_cannot_be_called_rejected(agent, chain):
    _, caller, opened = await asked_deposit(agent, chain)
    await caller.answer(opened, hash="0x" + "22" * 32)
    own = {"attempt": opened["attempt"], "secret": opened["secret"]}
    assert await refusal(caller, "close", state="rejected", **own) == "already_sent"


async def test_a_plan_expires_but_not_while_its_wallet_is_asked(agent, chain):
    idle = await agent.deposit("5")
    plan, _, _ = await asked_deposit(agent, chain)
    agent.clock.ahead = 2 * 60 * 60 + 1
    listed = await agent.call("list_plans")
    assert [each["status"] for each in listed["plans"]] == ["awaiting_signature", "unknown"]
    assert (await agent.refused("request_signature", plan_id=idle["plan_id"]))["code"] == (
        "plan_finished"
    )
    pass_time(chain, 2 * 60 * 60)
    assert [(await agent.status(each))["status"] for each in (plan, idle)] == ["expired"] * 2


async def test_a_like_plan_in_flight_or_just_confirmed_needs_review(agent, chain):
    plan = await agent.deposit()
    assert codes(await agent.deposit()) == []
    caller = await agent.caller(plan)
    assert codes(await agent.deposit()) == ["similar_plan"]
    assert codes(await agent.deposit("999")) == []
    await caller.sign_all(chain)
    again = await agent.deposit()
    assert codes(again) == ["similar_plan"]
    assert [step["data"] for step in again["steps"]] == [None, None]
    agent.clock.ahead = 31 * 60
    assert codes(await agent.deposit()) == []


async def test_every_change_is_in_the_event_log(agent, chain):
    plan, caller, opened = await asked_deposit(agent, chain)
    await caller.answer(opened, state="rejected")
    await caller.sign_all(chain)
    log = await agent.tool_context.context.plans.look(lambda store: store.events(plan["plan_id"]))
    assert [event.detail for event in log if event.kind == "status"] == [
        "prepared -> awaiting_signature",
        "awaiting_signature -> rejected",
        "rejected -> awaiting_signature",
        "awaiting_signature -> confirmed",
    ]
