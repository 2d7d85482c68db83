"""`wetink demo`, followed in Chromium from the links that it prints."""

import re

import pytest

from tests.wetink.command import WETINK, processes, started
from tests.wetink.walkthrough import share_address, sign_to_the_end


@pytest.fixture
async def demo(scratch):
    environment = {"TMPDIR": str(scratch)}
    async with started(*WETINK, "demo", "--no-browser", environment=environment) as command:
        yield command


@pytest.mark.timeout(300)
async def test_it_shows_drift_outlasts_a_rejection_and_ends_with_a_route(demo, newcomer, scratch):
    page = await share_address(demo, newcomer)
    children = demo.children()
    await page.click("#sign")
    await page.click("#demo-reject")
    await demo.until("You rejected it")
    await sign_to_the_end(demo, page)

    assert re.findall(r"agent > (\w+)", demo.stdout) == [
        "wallet_status",
        "wallet_await_connection",
        "list_vaults",
        "prepare_deposit",
        "await_signature",
        "await_signature",
        "get_positions",
        "prepare_move",
        "await_signature",
        "get_positions",
    ]
    assert "by a withdrawal, a bridge, a swap and a deposit" in demo.stdout
    # The bridge's fees and the pool's take 53 cents of the 500.
    assert re.findall(r"Your (.+) is worth (\S+)\.", demo.stdout) == [
        ("sbUSD on Sandbox", "$1,000.00"),
        ("sbUSD on Sandbox", "$500.00"),
        ("sbETH on Sandbox 2", "$499.47"),
    ]
    assert "wetink sandbox" in demo.stdout
    assert children
    assert children.isdisjoint(processes())
    assert list(scratch.iterdir()) == []


async def test_ctrl_c_midway_leaves_no_child_and_no_traceback(demo, newcomer, scratch):
    await share_address(demo, newcomer)
    children = demo.children()
    demo.ctrl_c()

    assert (await demo.finish(), demo.stderr) == (130, "")
    assert children
    assert children.isdisjoint(processes())
    assert list(scratch.iterdir()) == []
