"""A newcomer with Taho, an empty state folder and a bare terminal, who does what the pages say."""

import json
import os
from pathlib import Path

import pytest
from playwright.async_api import expect

from planner.config.builtin import builtin_chains
from tests.browser.pages import expect_confirmed
from tests.planner.config.editing import edited_config
from tests.support.agent import stdio_agent
from tests.support.axe import violations
from tests.support.extensions import Taho, install
from tests.support.network_guard import guard_environment
from tests.support.stories import codes, staked
from tests.wetink.command import WETINK, started

ROOT = Path(__file__).parents[2]


@pytest.fixture
def home(tmp_path):
    folder = tmp_path / "zoë's home"
    folder.mkdir()
    return folder


@pytest.fixture
def terminal(home):
    """No WETINK_ variable, and no `wetink` on its PATH. What is installed runs this checkout."""
    paths = os.pathsep.join([guard_environment()["PYTHONPATH"], str(ROOT)])
    return {"HOME": str(home), "PATH": os.defpath, "PYTHONPATH": paths}


@pytest.fixture
def config(world, chain, home):
    """The sandbox's, in read mode, with a new state folder and every other chain on loopback."""
    edits = {'mode = "write"\n': "", str(world.config.with_name("state")): str(home / "state")}
    nodes = "".join(f'[chain.{each}]\nrpc = ["{chain.rpc_url}"]\n' for each in builtin_chains())
    return edited_config(world, home, edits, nodes)


async def beside(page, button):
    """The text that a visible Copy button copies."""
    box = page.locator(".copyable:visible", has=page.get_by_title(f"Copy {button}", exact=True))
    return await box.locator("pre").inner_text()


async def paste(command, terminal):
    async with started("sh", "-c", command, environment=terminal, cwd="/") as shell:
        assert await shell.finish() == 0, shell.stdout + shell.stderr
        return shell.stdout


async def find_the_wallet(page):
    await expect(page.get_by_text("No wallet found")).to_be_visible()
    await page.get_by_role("link", name="Open this page on localhost").click()


@pytest.mark.timeout(300)
async def test_from_an_empty_folder_to_a_cap_and_a_signed_deposit(
    new_person, chain, owner, home, terminal, config
):
    person = await new_person(test_wallet=False)
    taho = await install(Taho, person)
    first = terminal | {"WETINK_CONFIG": config}
    async with started(*WETINK, "open", "--no-browser", environment=first) as pages:
        url = await pages.until(r"http://\S+")

        # A bookmark alone leads to the locked page, whose command leads back in.
        console = await person.open(url.partition("#")[0])
        await expect(console.locator("#locked")).to_be_visible()
        printed = await paste(await beside(console, "the command"), terminal | {"BROWSER": "true"})
        await console.goto(printed.strip())
        await expect(console.get_by_role("link", name="Link my wallet")).to_be_visible()
        assert "ask your agent" not in (await console.inner_text("main")).lower()
        assert await violations(console) == []

        async with console.expect_popup() as popup:
            await console.get_by_role("link", name="Link my wallet").click()
        connect = await popup.value
        await find_the_wallet(connect)
        await connect.get_by_role("button", name="Share my address").click()
        await expect(connect.get_by_role("heading")).to_have_text("Wetink has your address")
        await connect.close()
        await expect(console.locator("#owner")).to_have_text(owner)
        await expect(console.locator("#wallet")).to_contain_text("10,000 USDC")
        assert "Deposit 100" not in await console.inner_text("main")

        await console.locator("#waiting").get_by_role("link", name="set it up").click()
        setup = console
        await setup.get_by_role("radio", name="Write").check()
        await setup.get_by_label("Client").select_option(label="Claude Code")
        await paste(await beside(setup, "the install command"), terminal)
        await expect(setup.get_by_text("No cap is set")).to_be_visible()
        path, line = await beside(setup, "the file's path"), await beside(setup, "the cap")
        await paste(f'printf "[policy]\\n{line}\\n" >> "{path}"', terminal)
        await setup.reload()
        await expect(setup.get_by_text("Each plan is capped at $500")).to_be_visible()
        assert "Sandbox" in await paste(await beside(setup, "the check command"), terminal)

        [(name, entry)] = json.loads((home / ".claude.json").read_bytes())["mcpServers"].items()
        assert name == "wetink-sandbox"
        async with stdio_agent(
            terminal | entry["env"], (entry["command"], *entry["args"])
        ) as agent:
            status = await agent.call("wallet_status")
            assert status["owner"] == owner
            assert [each["chain_id"] for each in status["chains"]] == [31337]
            over = await agent.deposit("501")
            assert (over["status"], "policy_plan_cap" in codes(over)) == ("halted", True)
            plan = await agent.deposit("10")

            await setup.get_by_role("link", name="Go to your console").click()
            await expect(console.locator("#waiting .waiting")).to_have_count(1)
            await console.get_by_role("link", name="Review and sign").click()
            await find_the_wallet(console)
            await console.get_by_role("button", name="Switch to Sandbox and sign").click()
            await expect_confirmed(console)
            assert (await agent.outcome(plan))["status"] == "confirmed"

    assert taho.networks[31337]["rpcUrls"] == [chain.rpc_url]
    assert chain.balance(chain.addresses.usdc, owner) == 9_990_000_000
    assert staked(chain) > 0
