"""Each way of running Wetink follows the file, as a process of its own."""

import signal

import pytest

from tests.planner.config.editing import eventually, with_vault
from tests.planner.venues.autopools.envelopes import USDC, levels, sign
from tests.support.hosting import API_KEY, hosted_node, remote_agent
from tests.support.stories import approve_ahead
from tests.wetink.command import WETINK, run, started


async def test_two_agents_share_a_folder_and_only_one_is_restarted(spawn_agent, config, chain):
    approve_ahead(chain)
    async with spawn_agent(**config.variables) as holder:
        early = await holder.caller(await holder.deposit("303"))
        consent = await early.consent()
        config.write("daily_budget_usd = 150\nreview_all = true")
        async with spawn_agent(**config.variables) as restarted:
            caller = await restarted.caller(await restarted.deposit("101"))
            unticked = await caller.post("open", **await caller.consent(ticked=[]))
            assert unticked.json().get("code") == "review_needed"
            assert (await early.post("open", **consent)).json().get("code") == "plan_halted"


@pytest.mark.parametrize("command", [("open", "--no-browser"), ("serve",)], ids=lambda it: it[0])
async def test_the_pages_alone_take_a_new_vault_and_ask_for_a_restart(
    start_agent, environment, config, chain, command
):
    environment |= config.variables
    async with started(*WETINK, *command, environment=environment) as pages:
        await pages.until("Ctrl-C")
        pool = chain.add_pool(chain.addresses.usdc, "two")[0]
        config.write(top="allow_force = true", replace=with_vault("two", pool))
        agent, before = await start_agent(), chain.balance(chain.addresses.usdc, pool)
        await sign(agent, chain, await agent.deposit("10", vault="two"))
        assert chain.balance(chain.addresses.usdc, pool) == before + 10 * USDC

        def status():
            return agent.call("wallet_status")

        due = f'"wetink {command[0]}" (process {pages.process.pid}) needs a restart'
        [notice] = (await eventually(status, lambda it: it["notices"]))["notices"]
        assert notice["message"].startswith(due)
        if command[0] == "open":
            code, report, _ = await run("check", environment=environment)
            assert (code, due in report) == (0, True)
        # One withdraws its report as it stops, and the other has no time to.
        pages.process.send_signal(signal.SIGINT if command[0] == "open" else signal.SIGKILL)
        await pages.finish()
        assert due in pages.stderr
        await eventually(status, lambda it: not it["notices"])


@pytest.mark.parametrize("key", [API_KEY, ""], ids=["team", "strangers"])
async def test_a_hosted_node_follows_its_file_and_shows_no_path(environment, config, owner, key):
    environment |= config.variables | {"WETINK_API_KEY": key}
    async with hosted_node(environment) as node, remote_agent(node.origin, key) as agent:
        config.write("plan_cap_usd = 100\ndaily_budget_usd = 500", top="rate_limit = 900")
        assert levels(await agent.deposit("101", owner=owner)) == {"policy_plan_cap": "halt"}
        limits = (await agent.call("policy_status"))["limits"]
        expected = ("500", None) if key else (None, 100)
        assert (limits["daily_budget_usd"], limits["max_slippage_bps"]) == expected
        report = await run("check", environment=environment)
        assert f"(process {node.process.pid}) needs a restart" in report[1]

        config.write("plan_cap = 5000")
        halted = await agent.deposit("101", owner=owner)
        assert levels(halted) == {"policy_plan_cap": "halt", "config_broken": "warn"}
        status = await agent.client.call_tool("wallet_status", {})
        shown = await agent.http.get(f"{node.origin}/api/notices")
        for found in (status.structured_content["notices"], shown.json()):
            assert [each["code"] for each in found] == ["config_broken", "restart_due"]
        assert config.path.name not in f"{halted}{status}{shown.text}"
        assert ("policy.plan_cap" in str(status), "plan_cap" in shown.text) == (bool(key), False)


async def test_the_commands_know_the_limits_of_an_emptied_file(environment, config):
    environment |= config.write("plan_cap_usd = 77").variables
    await run("plans", environment=environment)
    config.path.write_text("")
    code, shown, complaint = await run("policy", environment=environment)
    assert (code, "plan_cap_usd: 77" in shown, "is empty" in complaint) == (0, True, True)
