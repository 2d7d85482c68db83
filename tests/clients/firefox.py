"""The main flow in Firefox, with an installed extension that carries MetaMask's own provider.

Firefox calls its maker's servers by itself, so `make clients` runs this with no network.
"""

import json
import shutil
from pathlib import Path

import pytest
from websockets.asyncio.server import serve

from tests.clients.bidi import start_firefox
from tests.planner.venues.autopools.envelopes import USDC
from tests.support.metamask import provider_script
from tests.support.namespaces import has_only_loopback
from tests.support.person import Wallet
from tests.support.portfolio import console_url

EXTENSION = Path(__file__).with_name("firefox_wallet")


@pytest.fixture
async def firefox(tmp_path):
    assert has_only_loopback(), "Run this with `make clients`."
    if (program := shutil.which("firefox-esr") or shutil.which("firefox")) is None:
        pytest.skip("Firefox is not installed.")
    async with start_firefox(program, tmp_path / "profile") as started:
        yield started
        assert started.errors == []


@pytest.fixture
async def extension(firefox, chain, tmp_path):
    wallet = Wallet(chain)
    wallet.handlers["metamask_getProviderState"] = wallet.provider_state

    async def answer(socket):
        request = json.loads(await socket.recv())
        params = request.get("params") or []
        params = params if isinstance(params, list) else [params]
        await socket.send(json.dumps(await wallet.request(request["method"], params)))

    folder = shutil.copytree(EXTENSION, tmp_path / "extension")
    shutil.copy(provider_script(), folder / "provider.js")
    async with serve(answer, "127.0.0.1", 0) as server:
        port = server.sockets[0].getsockname()[1]
        (folder / "wallet.json").write_text(json.dumps(f"ws://127.0.0.1:{port}"))
        data = {"type": "path", "path": str(folder)}
        await firefox.send("webExtension.install", extensionData=data)
        yield wallet


async def test_link_deposit_and_see_it_in_the_console(start_agent, firefox, extension, chain):
    agent = await start_agent(WETINK_OWNER="")
    await firefox.open((await agent.call("wallet_connect", name="Firefox"))["url"])
    await firefox.click("label", "MetaMask")
    await firefox.click("#share")
    await firefox.find("h1", "Wetink has your address")

    before = chain.balance(chain.addresses.usdc, chain.owner)
    plan = await agent.deposit("250")
    await firefox.open(plan["url"])
    await firefox.click("#sign")
    assert (await agent.outcome(plan))["status"] == "confirmed"
    await firefox.find("#outcome", "The chain confirms it")
    assert len(extension.sent) == 2
    assert before - chain.balance(chain.addresses.usdc, chain.owner) == 250 * USDC

    await firefox.open(await console_url(agent))
    await firefox.find("#total", "$250.00")
    await firefox.find("#signed .moved", "250 USDC")
