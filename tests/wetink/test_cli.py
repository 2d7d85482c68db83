"""The commands, run as a person or an MCP client runs them."""

import asyncio
import json
import os
import signal
import sys
import tomllib
from pathlib import Path

import httpx
import pytest

from tests.support.agent import stdio_agent
from tests.wetink.command import WETINK, processes, run, started

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))


async def test_help_and_version_need_no_working_config(tmp_path):
    environment = {"WETINK_CONFIG": str(tmp_path / "missing.toml")}
    version = PROJECT["project"]["version"]
    assert await run("--version", environment=environment) == (0, f"{version}\n", "")

    status, usage, errors = await run("--help", environment=environment)
    assert (status, errors) == (0, "")
    commands = {"serve", "connect", "sandbox", "demo", "plans", "policy", "receivers"}
    assert commands <= set(usage.split())


@pytest.mark.parametrize("arguments", [(), ("serve",), ("connect", "anyone")], ids=str)
async def test_a_bad_config_names_its_file_and_key(arguments, environment, tmp_path):
    config = tmp_path / "my config.toml"
    config.write_text('mdoe = "write"\n')
    status, out, errors = await run(
        *arguments, environment=environment | {"WETINK_CONFIG": str(config)}
    )
    assert (status, out) == (1, "")
    assert errors.startswith(f"wetink: {config}, key mdoe: no such key")
    assert "Traceback" not in errors


async def test_connect_takes_ordinary_spellings_and_wakes_a_waiting_agent(
    start_agent, environment, chain
):
    agent, environment = await start_agent(WETINK_OWNER=""), environment | {"WETINK_OWNER": ""}
    nonce = (await agent.call("wallet_connect"))["nonce"]
    waiting = asyncio.create_task(agent.call("wallet_await_connection", nonce=nonce))

    linked = await run("connect", f" {chain.owner.lower()} ", environment=environment)
    assert linked == (0, f"Linked {chain.owner}\n", "")
    answer = {"outcome": "connected", "owner": chain.owner, "wallet": "main", "next_action": None}
    assert await waiting == answer

    linked = await run("connect", chain.stranger.upper(), environment=environment)
    assert linked == (0, f"Linked {chain.stranger}\n", "")

    status, out, errors = await run("connect", f"{chain.owner[:6]}…", environment=environment)
    assert (status, out) == (1, "")
    assert "shortened" in errors
    assert (await agent.call("wallet_status"))["owner"] == chain.stranger


async def test_serve_keeps_the_pages_up_until_ctrl_c(environment, start_agent):
    async with started(*WETINK, "serve", environment=environment) as serve:
        origin = await serve.until(r"http://\S+")
        agent = await start_agent()
        caller = await agent.caller(await agent.deposit())
        assert caller.origin == origin
        assert (await caller.view())["signable"]
        serve.ctrl_c()
        assert (await serve.finish(), serve.stderr) == (130, "")


async def test_stdout_holds_only_protocol_and_closing_stdin_ends_the_process(environment):
    hello = {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }
    async with started(*WETINK, environment=environment | {"WETINK_OWNER": ""}) as server:

        def send(method, params, **fields):
            server.type(json.dumps({"jsonrpc": "2.0", "method": method, "params": params} | fields))

        send("initialize", hello, id=1)
        await server.line()
        send("notifications/initialized", {})
        send("tools/call", {"name": "wallet_status"}, id=2)
        link = json.loads(await server.line())["result"]["structuredContent"]
        # Neither a wait in progress nor a browser's open connection may keep it alive.
        wait = {"name": "wallet_await_connection", "arguments": {"nonce": link["nonce"]}}
        send("tools/call", wait, id=3)
        async with httpx.AsyncClient() as http:
            assert (await http.get(link["url"])).status_code == 200
            assert await asyncio.wait_for(server.finish(), 30) == 0

    assert {json.loads(line)["jsonrpc"] for line in server.stdout.splitlines()} == {"2.0"}
    assert server.stderr == ""


async def test_no_signer_and_no_solana_is_loaded_after_a_whole_deposit(
    environment, chain, tmp_path
):
    loaded = tmp_path / "modules"
    script = f"""
import pathlib, sys, wetink.__main__
try:
    wetink.__main__.main()
finally:
    pathlib.Path({str(loaded)!r}).write_text(" ".join(sys.modules))
"""
    async with stdio_agent(environment, (sys.executable, "-c", script)) as agent:
        plan = await agent.deposit()
        await (await agent.caller(plan)).sign_all(chain)
        assert (await agent.outcome(plan))["status"] == "confirmed"
        for tool in ("get_positions", "policy_status", "wallet_status"):
            await agent.call(tool)

    modules = loaded.read_text().split()
    of_solana = {name for name in modules if name.startswith("planner.chains.solana")}
    assert of_solana <= {"planner.chains.solana", "planner.chains.solana.parse"}
    of_starknet = {name for name in modules if name.startswith("planner.chains.starknet.")}
    assert of_starknet <= {"planner.chains.starknet.parse"}
    packages = {name.partition(".")[0] for name in modules}
    assert "eth_abi" in packages
    assert packages.isdisjoint({"eth_account", "eth_keys", "eth_keyfile", "solders"})


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT], ids=lambda each: each.name)
async def test_sandbox_prints_a_usable_config_and_leaves_nothing(stop, scratch, start_agent):
    environment = {"TMPDIR": str(scratch)}
    command = ("nohup", *WETINK, "sandbox", "--json")
    async with started(*command, environment=environment) as sandbox:
        facts = json.loads(await sandbox.line())
        os.kill(sandbox.process.pid, signal.SIGHUP)
        assert set(facts) == {"config", "owner", "chains"}
        assert [set(each) for each in facts["chains"]] == [{"chain_id", "rpc_url"}] * 2
        assert [each["chain_id"] for each in facts["chains"]] == [31337, 31338]

        agent = await start_agent(WETINK_CONFIG=facts["config"], WETINK_OWNER="")
        status = await agent.call("wallet_status")
        assert (status["mode"], status["owner"]) == ("write", None)
        await agent.tool_context.context.connections.link(facts["owner"])
        for each in facts["chains"]:
            plan = await agent.deposit(chain=each["chain_id"])
            assert plan["simulation"]["status"] == "passed"

        anvils = sandbox.children()
        os.kill(sandbox.process.pid, stop)
        await sandbox.finish()

    assert (len(sandbox.stdout.splitlines()), sandbox.stderr) == (1, "")
    assert len(anvils) == 2
    assert anvils.isdisjoint(processes())
    assert list(scratch.iterdir()) == []
