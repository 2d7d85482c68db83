"""An edit of the config file reaches a running Wetink, and a broken one loosens nothing."""

import asyncio
import os
from unittest.mock import AsyncMock, patch

import pytest

from planner.diagnosis.run import diagnose
from tests.planner.config.editing import eventually, with_vault
from tests.planner.diagnosis.conftest import having
from tests.planner.venues.autopools.envelopes import USDC, assert_halted, hold_shares, levels, sign
from tests.support.proxy import KEY
from tests.support.stories import codes

ABOUT_THE_FILE = (("problem", "Settings"), ("problem", "Processes"))
BREAKAGES = {
    "cannot be read": lambda config: config.path.unlink(),
    "is empty": lambda config: config.path.write_text("\n# nothing\n"),
    "is not TOML": lambda config: config.write("plan_cap_usd = "),
    "not TOML in UTF-8: Exceeds": lambda config: config.write(f"plan_cap_usd = {'9' * 5000}"),
    "Did you mean plan_cap_usd": lambda config: config.write("plan_cap = 5000"),
    'no venue "erc4262"': lambda config: config.write(replace={'"erc4626"': '"erc4262"'}),
}


async def limits(agent):
    return (await agent.call("policy_status"))["limits"]


async def notices(agent):
    return (await agent.call("wallet_status"))["notices"]


async def page_notices(agent):
    return (
        await agent.http.get(f"{(await agent.tool_context.page_origin()).origin}/api/notices")
    ).json()


async def check(environment):
    """Without the chains: an emptied file no longer points their APIs at loopback."""
    with patch("planner.diagnosis.run._check_chain", AsyncMock(return_value=[])):
        return await diagnose(environment | {"WETINK_VENUES": "erc4626"}, lambda _line: None)


async def test_an_edit_of_the_policy_reaches_the_chat_and_an_open_page(start_agent, config):
    agent = await start_agent(**config.variables)
    caller = await agent.caller(await agent.deposit("303"))
    consent = await caller.consent()

    config.write("daily_budget_usd = 150", top='profile = "conservative"')
    assert (await caller.post("open", **consent)).json().get("code") == "plan_halted"
    await assert_halted(agent, await agent.deposit("151"), "policy_daily_budget")
    assert levels(await agent.deposit("150")) == {"policy_review_all": "review"}
    assert await notices(agent) == []

    config.write()
    await caller.ok("open", **consent)


async def test_a_vault_and_a_token_come_and_go_with_the_file(start_agent, config, chain):
    agent, at = await start_agent(**config.variables), chain.addresses
    node, pool = agent.tool_context.context.node(31337), chain.add_pool(at.usdc, "two")[0]
    config.write(replace=with_vault("two", pool))
    before = chain.balance(at.usdc, pool)
    await sign(agent, chain, await agent.deposit("10", vault="two"))
    assert chain.balance(at.usdc, pool) == before + 10 * USDC

    priced = f'peg = "usd", usdc = "native", usd_feed = "{chain.feeds.of[at.usdc]}"'
    config.write("plan_cap_usd = 100", replace={priced: 'usdc = "native"'})
    assert "vault_unlisted" in codes(await agent.deposit("1", vault=pool))
    await assert_halted(agent, await agent.deposit("1"), "policy_unpriced")
    await sign(agent, chain, await agent.withdraw(vault=pool, amount="max"))
    assert agent.tool_context.context.node(31337) is node


async def test_a_file_written_after_the_start_is_followed(start_agent, default_config):
    agent = await start_agent(WETINK_CONFIG="")
    default_config.path.parent.mkdir(parents=True)
    default_config.path.write_text("[policy]\nplan_cap_usd = 5\n")
    assert (await limits(agent))["plan_cap_usd"] == "5"
    status = await agent.call("wallet_status")
    assert (status["config"], status["notices"]) == (str(default_config.path), [])


@pytest.mark.parametrize("cause", BREAKAGES)
async def test_a_broken_file_keeps_the_last_good_limits_and_everything_says_so(
    start_agent, environment, config, chain, cause
):
    hold_shares(chain, 500 * USDC)
    agent = await start_agent(**config.variables)
    config.write("plan_cap_usd = 100")
    await limits(agent)
    BREAKAGES[cause](config)

    await assert_halted(agent, await agent.deposit("101"), "policy_plan_cap")
    way_out = await agent.withdraw(amount="max")
    assert levels(way_out) == {"config_broken": "warn"}
    await sign(agent, chain, way_out)
    assert chain.balance(chain.addresses.usd_pool, chain.owner) == 0

    report = await check(environment | config.variables)
    said = [
        way_out["warnings"][0]["message"],
        (await notices(agent))[0]["message"],
        (await page_notices(agent))[0]["message"],
        (await agent.call("policy_status"))["warnings"][0],
        (await agent.client.call_tool("list_plans", {})).content[-1].text,
        *(it.detail for it in report.checks if (it.status, it.section) in ABOUT_THE_FILE),
    ]
    assert [cause in each and str(config.path) in each for each in said] == [True] * 6

    config.write("plan_cap_usd = 200")
    assert levels(await agent.deposit("101")) == {}
    assert await notices(agent) == await page_notices(agent) == []


@pytest.mark.parametrize("cause", ["has gone", "is empty"])
async def test_a_restart_does_not_forget_the_limits_of_a_lost_file(
    start_agent, default_config, cause
):
    path = default_config.write("plan_cap_usd = 100").path
    await start_agent(WETINK_CONFIG="")
    path.unlink() if cause == "has gone" else path.write_text("")
    restarted = await start_agent(WETINK_CONFIG="")
    assert (await limits(restarted))["plan_cap_usd"] == "100"
    assert cause in (await notices(restarted))[0]["message"]

    path.write_text('profile = "default"')
    assert (await limits(restarted))["plan_cap_usd"] is None


async def test_a_file_that_never_had_settings_is_not_broken(start_agent, default_config):
    agent = await start_agent(WETINK_CONFIG="")
    default_config.path.parent.mkdir(parents=True)
    default_config.path.touch()
    assert await notices(agent) == []


async def test_a_file_that_is_being_written_is_not_taken_in_part(start_agent, config):
    agent = await start_agent(**config.write("plan_cap_usd = 100").variables)
    config.write()
    refreshing = asyncio.create_task(agent.tool_context.context.config.refresh())
    await asyncio.sleep(0)
    assert agent.tool_context.context.settings.policy.plan_cap_usd == 100 * USDC
    config.write("plan_cap_usd = 50")
    await refreshing
    assert agent.tool_context.context.settings.policy.plan_cap_usd == 50 * USDC


async def test_a_pipe_is_read_once(start_agent):
    reading, writing = os.pipe()
    os.write(writing, b"[policy]\nplan_cap_usd = 5\n")
    os.close(writing)
    agent = await start_agent(WETINK_CONFIG=f"/dev/fd/{reading}")
    assert ((await limits(agent))["plan_cap_usd"], await notices(agent)) == ("5", [])
    os.close(reading)


async def test_other_settings_wait_for_a_restart_and_say_so(
    start_agent, environment, config, chain
):
    stale = await start_agent(**config.variables)
    # The `owner` variable overrides the file, so that line changes nothing.
    top = f'allow_force = true\nowner = "{chain.stranger}"\napi_key = "{KEY}{KEY}"'
    config.write("plan_cap_usd = 5", top, {chain.rpc_url: f"{chain.rpc_url}/?key={KEY}"})
    assert (await limits(stale))["plan_cap_usd"] == "5"
    refusal = await stale.refused(
        "prepare_deposit", chain=31337, vault="sbUSD", amount=1, force=True
    )
    assert refusal["code"] == "force_not_allowed"

    [notice] = await notices(stale)
    assert notice["message"] == (
        f"The Wetink that an MCP client started (process {os.getpid()}) needs a restart: it still "
        "runs without the config file's change to allow_force, api_key, chain.31337.rpc."
    )
    fresh = await start_agent(**config.variables)
    assert await eventually(lambda: notices(fresh), bool) == [notice] == await page_notices(fresh)
    report = await check(environment | config.variables)
    assert having("warning", report)["restart"] == notice["message"]

    config.write()
    await eventually(lambda: notices(stale), lambda found: notice in found)
    assert stale.tool_context.context.config.own_notices("operator") == []


async def test_no_page_or_tool_writes_the_file(start_agent, config, chain):
    before = config.path.read_bytes(), config.path.stat().st_mtime_ns
    agent = await start_agent(**config.variables)
    await sign(agent, chain, await agent.deposit("1"))
    origin = (await agent.tool_context.page_origin()).origin
    for path in ("/setup", "/api/notices"):
        posted = await agent.http.post(origin + path, json={}, headers={"origin": origin})
        assert posted.status_code == 405
    assert (config.path.read_bytes(), config.path.stat().st_mtime_ns) == before


async def test_a_dot_for_thousands_is_read_as_decimals_with_a_warning(
    start_agent, environment, config
):
    config.write(
        'daily_budget_usd = "25.000"\norder_cap_usd = " $1.500"\nplan_cap_usd = "25,000"\n'
        'review_above_usd = "25.00"\nvault_exposure_usd = "0.500"\nmax_spread = "0.050"\n'
        'total_exposure_usd = "1,250.000"'
    )
    status = await (await start_agent(**config.variables)).call("policy_status")
    assert status["limits"]["daily_budget_usd"] == "25"
    assert status["warnings"] == [
        'daily_budget_usd = "25.000" is read as $25, since a dot marks decimals. For $25,000, '
        "write 25000.",
        'order_cap_usd = "$1.500" is read as $1.50, since a dot marks decimals. For $1,500, '
        "write 1500.",
    ]
    report = await check(environment | config.variables)
    doubts = [it for key, it in having("warning", report).items() if key.startswith("policy.")]
    assert (report.ok, doubts) == (True, status["warnings"])
