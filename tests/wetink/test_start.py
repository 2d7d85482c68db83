"""What a process loads. Each module is time before the first result, and memory for good."""

import sys

from planner import registry
from tests.support.agent import stdio_agent

NOTING_MODULES = """
import pathlib, sys, webapp.lazy_app, wetink.__main__
webapp.lazy_app.LOAD_AFTER_SECONDS = 3600
try:
    wetink.__main__.main()
finally:
    pathlib.Path({path!r}).write_text(" ".join(sys.modules))
"""


async def modules_after(work, environment, tmp_path):
    noted = tmp_path / "modules"
    script = NOTING_MODULES.format(path=str(noted))
    async with stdio_agent(environment, (sys.executable, "-c", script)) as agent:
        await work(agent)
    return set(noted.read_text().split())


async def test_a_first_call_waits_for_neither_the_pages_nor_a_venue(environment, tmp_path):
    async def work(agent):
        assert (await agent.call("wallet_status"))["console_url"]

    loaded = await modules_after(work, environment, tmp_path)
    assert "planner.context" in loaded
    assert loaded.isdisjoint({"fastapi", "jinja2", "psycopg", "apprise", "web3"})
    assert loaded.isdisjoint(it.factory.partition(":")[0] for it in registry.built_in())


async def test_a_signed_deposit_loads_no_venue_that_is_off(environment, chain, tmp_path):
    async def work(agent):
        plan = await agent.deposit()
        await (await agent.caller(plan)).sign_all(chain)
        assert (await agent.outcome(plan))["status"] == "confirmed"
        for tool in ("get_positions", "policy_status"):
            await agent.call(tool)

    loaded = await modules_after(work, environment, tmp_path)
    assert {"fastapi", "planner.venues.autopools.venue"} <= loaded
    for name in registry.opt_in_names():
        assert loaded.isdisjoint(f"planner.venues.{name}.{it}" for it in ("venue", "console"))
