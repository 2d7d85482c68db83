"""No look-up costs more for a longer history."""

from planner.core.call_keys import key_of
from planner.core.plan import SIGNABLE
from planner.store import queries
from planner.store.plans import StoreTransaction
from planner.store.tables import plans
from tests.planner.venues.autopools.envelopes import sign
from tests.support.history import copy_into_the_past
from tests.support.stories import asked_deposit, pass_time


async def test_every_look_up_does_the_same_work_whatever_the_history(start_agent, chain, owner):
    agent = await start_agent(WETINK_DATABASE_URL="")
    context = agent.tool_context.context
    ended = [await agent.deposit("5"), await agent.deposit("6")]
    await sign(agent, chain, ended[0])
    await agent.call("cancel_plan", plan_id=ended[1]["plan_id"])
    chain.rpc("anvil_mine", hex(70))
    assert (await agent.status(ended[0]))["final"]
    asked, _, _ = await asked_deposit(agent, chain, "5")
    plan = await context.plans.get(asked["plan_id"])
    paid = key_of((await context.plans.get(ended[0]["plan_id"])).attempts[-1].steps[-1])
    # Each with how many plans it finds.
    look_ups = {
        "newest": (lambda it: it.newest(10, (), None), 10),
        "owner's": (lambda it: it.newest(10, (), owner), 10),
        "a stranger's": (lambda it: it.newest(10, (), chain.stranger), 0),
        "common": (lambda it: it.newest(10, ("confirmed", "cancelled"), None), 10),
        "rare": (lambda it: it.newest(10, SIGNABLE, None), 1),
        "owner's rare": (lambda it: it.newest(10, SIGNABLE, owner), 1),
        "overdue": (StoreTransaction.overdue, 0),
        "rivals": (lambda it: it.rivals(plan, [paid]), 1),
        "deadlines": (lambda it: it.deadlines(plan, 10**10), 0),
        "similar": (lambda it: it.similar(plan.intent, None), 2),
        "in flight": (lambda it: it.in_flight(owner), 1),
        "signed": (lambda it: it.signed(owner, 10), 10),
    }

    def steps_after(connection, copies):
        driver, steps = connection.connection.driver_connection, {}
        copy_into_the_past(driver, [each["plan_id"] for each in ended], copies)
        for name, (look_up, count) in look_ups.items():
            taken = steps[name] = []
            driver.set_progress_handler(lambda taken=taken: taken.append(1), 1)
            assert len(look_up(StoreTransaction(context.database, connection))) == count, name
        driver.set_progress_handler(None, 1)
        return {name: len(taken) for name, taken in steps.items()}

    few = await context.database.write(lambda it: steps_after(it, 50))
    many = await context.database.write(lambda it: steps_after(it, 1_000))
    assert [name for name in few if not 0 < many[name] < 1.5 * few[name]] == []


async def test_a_listing_records_every_expiry(agent, chain, monkeypatch):
    monkeypatch.setattr("planner.store.plans.EXPIRIES_AT_ONCE", 2)
    unsigned = [(await agent.deposit(str(amount)))["plan_id"] for amount in (1, 2, 3)]
    pass_time(chain, 1300)
    for plan_id in unsigned:
        await agent.call("plan_status", plan_id=plan_id)
    asked, _, _ = await asked_deposit(agent, chain)
    agent.clock.ahead = 3 * 60 * 60
    for status, ids in (("expired", unsigned[::-1]), ("awaiting_signature", [asked["plan_id"]])):
        listed = (await agent.call("list_plans", status=status))["plans"]
        assert [each["plan_id"] for each in listed] == ids


async def test_a_page_does_the_same_work_whatever_the_history(start_agent, chain, owner):
    agent = await start_agent(WETINK_DATABASE_URL="")
    database = agent.tool_context.context.database
    ended = [await agent.deposit("5"), await agent.deposit("6")]
    await sign(agent, chain, ended[0])
    await agent.call("cancel_plan", plan_id=ended[1]["plan_id"])
    chain.rpc("anvil_mine", hex(70))
    assert (await agent.status(ended[0]))["final"]
    values = {"scope": database.scope, "owner": owner, "status": "confirmed", "limit": 10}
    values |= {"ns": 2**62, "id": ""}
    asked = [queries.ASKED_BEFORE, queries.NEXT_ASKED_OWNER]
    for of_owner in (False, True):
        asked += [
            it(of_owner=of_owner) for it in (queries.in_status_before, queries.in_doubt_before)
        ]

    def steps_after(connection, copies):
        driver, steps = connection.connection.driver_connection, []
        copy_into_the_past(driver, [each["plan_id"] for each in ended], copies)
        connection.execute(plans.update().values(watched=False))
        for query in asked:
            steps.append(taken := [])
            driver.set_progress_handler(lambda taken=taken: taken.append(1), 1)
            connection.execute(query, values).all()
        driver.set_progress_handler(None, 1)
        return [len(taken) for taken in steps]

    few = await database.write(lambda it: steps_after(it, 50))
    many = await database.write(lambda it: steps_after(it, 1_000))
    assert all(0 < now < 1.5 * was for was, now in zip(few, many, strict=True)), (few, many)
