"""A turn that ends does not put off news that came during it."""

import asyncio
import threading
from contextlib import aclosing

from planner.config.settings import load_settings
from planner.context import Context
from planner.lifecycle.follow import Follower
from tests.support.stories import approve_ahead


async def test_a_request_opened_during_a_look_leaves_the_plan_due(
    start_agent, environment, new_proxy, chain, monkeypatch
):
    async def no_background(_follower):
        await asyncio.Event().wait()

    monkeypatch.setattr(Follower, "run", no_background)
    approve_ahead(chain)
    agent, proxy = await start_agent(), new_proxy()
    plan = await agent.deposit()
    caller = await agent.caller(plan)
    opened = await caller.open()
    await caller.answer(opened, state="rejected")
    reached, go_on = threading.Event(), threading.Event()

    def held(params):
        reached.set()
        go_on.wait(60)
        return proxy.forward("eth_getBlockByNumber", params)

    def reopen(stored, _store):
        stored.attempts.append(stored.attempts[0].model_copy(update={"id": "2", "state": "open"}))
        stored.record("attempt_opened")

    proxy.overrides["eth_getBlockByNumber"] = held
    settings = load_settings(environment | {"WETINK_RPC_31337": proxy.url})
    async with aclosing(Context(settings)) as context:
        looking = asyncio.create_task(Follower(context).refresh(plan["plan_id"]))
        assert await asyncio.to_thread(reached.wait, 60)
        await context.plans.update(plan["plan_id"], reopen)
        go_on.set()
        await looking
        assert list(await context.leases.due(8)) == [plan["plan_id"]]
