"""One of several processes that share a state folder. Lines on stdin keep them in step."""

import asyncio
import os
import sys

from tests.support.agent import in_process_agent

UPDATES = 50


def extend_by_a_second(plan, _store):
    plan.expires_at += 1


async def say_and_wait(words):
    sys.stdout.write(f"{words}\n")
    sys.stdout.flush()
    return (await asyncio.to_thread(sys.stdin.readline)).strip()


async def race():
    await say_and_wait("imported")
    async with in_process_agent(dict(os.environ), {}) as agent:
        plan = await agent.deposit()
        shared = await say_and_wait(f"{plan['plan_id']} {await agent.link(plan)}")
        for _ in range(UPDATES):
            await agent.tool_context.context.plans.update(shared, extend_by_a_second)
        await say_and_wait("updated")


if __name__ == "__main__":
    asyncio.run(race())
