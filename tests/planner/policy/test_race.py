"""Twenty attempts opened at once from four processes never overspend a budget."""

import json
import sys
from contextlib import AsyncExitStack
from pathlib import Path

from tests.planner.policy import spender
from tests.planner.venues.autopools.envelopes import USDC
from tests.support.caller import send
from tests.support.stories import APPROVE
from tests.wetink.command import started

ROOT = Path(__file__).parents[3]


async def test_twenty_attempts_from_four_processes(
    environment, policy_file, chain, owner, database_url, record_property
):
    environment["WETINK_DATABASE_URL"] = database_url or ""
    chain.send(chain.addresses.usdc, APPROVE, chain.addresses.vault, 10**12, sender=owner)
    # Any seven of 100 to 119 fit in 820 (113 + ... + 119 = 812), and no eight do (828).
    environment |= {"WETINK_CONFIG": policy_file("daily_budget_usd = 820")}
    amounts = [str(100 + each) for each in range(4 * spender.ATTEMPTS)]
    command = (sys.executable, "-m", spender.__name__)
    async with AsyncExitStack() as stack:
        racers = [
            await stack.enter_async_context(
                started(*command, *amounts[n::4], environment=environment, cwd=ROOT)
            )
            for n in range(4)
        ]
        assert [await each.line() for each in racers] == ["ready"] * 4
        for each in racers:
            each.type("go")
        results = [result for each in racers for result in json.loads(await each.line())]
        assert [(await each.finish(), each.stderr) for each in racers] == [(0, "")] * 4

    calls = [each["call"] for each in results if "call" in each]
    over_budget = [each for each in results if "daily_budget_usd" in each.get("refused", "")]
    assert (len(calls), len(over_budget)) == (7, 13)
    before = chain.balance(chain.addresses.usdc, owner)
    for call in calls:
        send(chain, call)
    spent = before - chain.balance(chain.addresses.usdc, owner)
    record_property("spent_usdc", spent // USDC)
    assert 721 * USDC <= spent <= 820 * USDC
