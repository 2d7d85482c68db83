"""One port for a state folder, through exits, crashes, restarts and other programs."""

import asyncio
import signal
import socket
from pathlib import Path

import httpx
import pytest
from filelock import FileLock

from planner.toolkit import page_origin
from tests.support.agent import in_process_agent
from tests.support.caller import Caller
from tests.wetink.command import WETINK, started
from webapp import hosting


def port_of(url):
    return httpx.URL(url).port


async def once_served(caller):
    async with asyncio.timeout(30):
        while True:
            try:
                return await caller.view()
            except httpx.TransportError:
                await asyncio.sleep(0.05)


async def link_from_a_past_run(environment):
    async with in_process_agent(environment, {}) as agent:
        plan = await agent.deposit()
        return plan, await agent.link(plan)


@pytest.mark.parametrize("end", [signal.SIGKILL, signal.SIGINT], ids=["killed", "exits"])
async def test_another_process_takes_over_unasked_and_old_links_work(
    end, environment, start_agent, chain
):
    async with started(*WETINK, "serve", environment=environment) as holder:
        origin = await holder.until(r"http://\S+")
        agent = await start_agent()
        plan = await agent.deposit()
        caller = await agent.caller(plan)
        assert caller.origin == origin
        consent = await caller.consent()
        holder.process.send_signal(end)
        await holder.finish()

    assert (await once_served(caller))["plan_id"] == plan["plan_id"]
    # The terms that the first process sealed are good with the second.
    await caller.answer(await caller.ok("open", **consent), state="withdrawn")
    await caller.sign_all(chain)
    assert (await agent.outcome(plan))["status"] == "confirmed"


async def test_a_restart_keeps_the_port(environment, start_agent):
    plan, url = await link_from_a_past_run(environment)
    agent = await start_agent()
    assert (await once_served(Caller(agent.http, url)))["plan_id"] == plan["plan_id"]
    assert await agent.link(plan) == url


async def test_a_program_on_the_stored_port_is_given_no_link(environment, start_agent, caplog):
    plan, url = await link_from_a_past_run(environment)
    with socket.create_server(("127.0.0.1", port_of(url))):
        caller = await (await start_agent()).caller(plan)
        assert port_of(caller.origin) != port_of(url)
        assert (await caller.view())["plan_id"] == plan["plan_id"]
    assert f"Port {port_of(url)} is taken" in caplog.text


async def test_a_program_on_the_configured_port_is_reported_until_it_leaves(start_agent):
    with socket.create_server(("127.0.0.1", 0)) as foreign:
        port = foreign.getsockname()[1]
        agent = await start_agent(WETINK_PORT=str(port))
        plan = await agent.deposit()
        error = await agent.refused("request_signature", plan_id=plan["plan_id"])
        assert error["code"] == "port_in_use"
        assert str(port) in error["message"]
        assert (await agent.status(plan))["status"] == "prepared"

    caller = await agent.caller(plan)
    assert port_of(caller.origin) == port
    assert (await caller.view())["signable"]


async def test_with_no_setting_the_usual_port_is_taken_if_free(
    world, start_agent, tmp_path, monkeypatch
):
    config = tmp_path / "config.toml"
    config.write_text(world.config.read_text().replace("port = 0\n", ""))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        usual = probe.getsockname()[1]
    monkeypatch.setattr(page_origin, "USUAL_PORT", usual)

    ports = []
    for folder in ("first", "second"):
        agent = await start_agent(
            WETINK_CONFIG=str(config), WETINK_STATE_DIR=str(tmp_path / folder)
        )
        ports.append(port_of((await agent.tool_context.page_origin()).origin))
    assert ports[0] == usual != ports[1]


async def test_a_cancelled_wait_for_the_port_holds_nobody_up(environment, start_agent):
    lock = FileLock(Path(environment["WETINK_STATE_DIR"]) / "port.lock")
    holder = await start_agent()
    origin = (await holder.tool_context.page_origin()).origin
    standby = await start_agent()
    await standby.tool_context.page_origin()

    with lock.acquire(timeout=5), pytest.raises(TimeoutError):
        await asyncio.wait_for(standby.tool_context.page_origin(), 0.1)
    await asyncio.sleep(0.2)
    await asyncio.to_thread(lambda: lock.acquire(timeout=5) and lock.release())
    assert (await standby.tool_context.page_origin()).origin == origin


async def test_a_process_stuck_choosing_the_port_gives_an_error_not_a_hang(
    environment, start_agent, monkeypatch
):
    monkeypatch.setattr(hosting, "CHOOSING_SECONDS", 0.1)
    with FileLock(Path(environment["WETINK_STATE_DIR"]) / "port.lock"):
        agent = await start_agent(WETINK_OWNER="")
        assert (await agent.refused("wallet_connect"))["code"] == "port_in_use"
    assert (await agent.http.get((await agent.call("wallet_connect"))["url"])).status_code == 200
