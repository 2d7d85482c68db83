"""examples/mcp_client.py, run as docs/python.md says, with someone to follow its links."""

import sys
from pathlib import Path

import httpx

from tests.support.caller import Caller
from tests.support.stories import spending
from tests.wetink.command import started

ROOT = Path(__file__).parent.parent
USDC = 10**6


def example(environment, vault, amount):
    command = (sys.executable, str(ROOT / "examples" / "mcp_client.py"), "Sandbox", vault, amount)
    return started(*command, environment=environment)


async def test_it_links_a_wallet_and_deposits(environment, chain, owner):
    spent = spending(chain)
    async with (
        example(environment | {"WETINK_OWNER": ""}, "sbUSD", "250") as program,
        httpx.AsyncClient(timeout=30) as http,
    ):
        origin, nonce = (await program.until(r"http://\S+/connect#\S+")).split("/connect#")
        shared = {"nonce": nonce, "address": owner}
        await http.post(f"{origin}/api/connect/share", json=shared, headers={"origin": origin})
        await Caller(http, await program.until(r"http://\S+/sign#\S+")).sign_all(chain)
        assert await program.finish() == 0, program.stderr
    assert "Confirmed on the chain: paid 250 USDC" in program.stdout
    assert spent() == 250 * USDC


async def test_it_stops_at_a_halted_plan(environment):
    async with example(environment, "sbUSD", "1000000") as program:
        assert await program.finish() == 1
    assert "\nhalt: " in program.stdout
    assert "Sign at" not in program.stdout


async def test_it_prints_an_error_with_its_hint(environment):
    async with example(environment, "sbUDS", "250") as program:
        assert await program.finish() == 1
    assert "unknown_vault: " in program.stderr
    assert "Did you mean sbUSD?" in program.stderr
    assert "Traceback" not in program.stderr
