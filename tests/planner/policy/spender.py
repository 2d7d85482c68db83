"""One of several processes that draw on one budget. Lines on stdin keep them in step."""

import asyncio
import json
import os
import sys

from planner.chains.evm import client
from planner.errors import WetinkError
from planner.lifecycle import attempts
from tests.planner.store.racer import say_and_wait
from tests.support.agent import in_process_agent

ATTEMPTS = 5


async def race(amounts):
    async with in_process_agent(dict(os.environ), {}) as agent:
        context = agent.tool_context.context
        # A plain vault's calls have no deadline, which two attempts could otherwise both draw.
        envelopes = [await agent.deposit(amount, vault="sbVault") for amount in amounts]
        plans = [await context.plans.get(each["plan_id"]) for each in envelopes]
        rebuilt, go, read_gas = asyncio.Barrier(ATTEMPTS + 1), asyncio.Event(), client.gas_limit

        async def held_back(*arguments):
            """The last read before the store: by now each attempt has seen an unused budget."""
            gas = await read_gas(*arguments)
            await rebuilt.wait()
            await go.wait()
            return gas

        async def open_it(plan):
            consent = attempts.Consent(plan.baseline.steps[0].id, plan.baseline.bounds)
            try:
                opened = await attempts.open_attempt(context, plan, consent)
            except WetinkError as error:
                return {"refused": error.message}
            return {"call": opened.attempt.steps[0].call.as_rpc(plan.intent.owner)}

        client.gas_limit = held_back
        opening = asyncio.gather(*map(open_it, plans))
        await rebuilt.wait()
        await say_and_wait("ready")
        go.set()
        await say_and_wait(json.dumps(await opening))


if __name__ == "__main__":
    asyncio.run(race(sys.argv[1:]))
