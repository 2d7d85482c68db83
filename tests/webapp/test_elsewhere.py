"""A browser that is not on Wetink's computer, and the commands that keep the pages up."""

import socket

from planner.config.settings import load_settings
from planner.toolkit.page_origin import SSH_PORTS, USUAL_PORT, page_origin_for
from tests.support.agent import owned_by_task
from tests.support.caller import Caller
from tests.support.hosting import remote_agent
from tests.wetink.command import WETINK, run, started

SSH = {"SSH_CONNECTION": "192.0.2.1 50000 192.0.2.9 2222", "USER": "ada"}


async def test_over_ssh_each_link_comes_with_its_tunnel(start_agent, world, tmp_path):
    config = tmp_path / "config.toml"
    config.write_text(world.config.read_text().replace("port = 0\n", ""))
    agent = await start_agent(WETINK_CONFIG=str(config), **SSH)
    link = await agent.call("request_signature", plan_id=(await agent.deposit())["plan_id"])
    caller = Caller(agent.http, link["url"])
    port = int(caller.origin.rpartition(":")[2])
    assert port in SSH_PORTS
    assert link["ssh_command"] == f"ssh -L {port}:127.0.0.1:{port} -N -p 2222 ada@192.0.2.9"
    assert (await agent.call("wallet_status"))["ssh_command"] == link["ssh_command"]
    assert (await caller.view())["signable"]

    laptop = await start_agent(WETINK_STATE_DIR=str(tmp_path / "laptop"))
    assert (await laptop.call("wallet_status"))["ssh_command"] is None
    caller.origin = (await laptop.tool_context.page_origin()).origin
    refusal = (await caller.post("view")).json()
    assert (
        f"another Wetink made it. You have reached the one on {socket.gethostname()}"
        in refusal["message"]
    )
    assert "ssh -L" in refusal["hint"]


def test_the_usual_port_is_tunnelled_to_one_that_the_laptop_has_free(environment):
    login = {"SSH_CONNECTION": "::1 50000 2001:db8::9 22", "USER": "a; rm"}
    page_origin = page_origin_for(load_settings(environment | login), USUAL_PORT)
    near = int(page_origin.origin.rpartition(":")[2])
    assert near in SSH_PORTS
    assert page_origin.ssh_command == f"ssh -L {near}:127.0.0.1:8737 -N 'a; rm@2001:db8::9'"


async def test_serve_offers_one_person_s_tools_and_open_finds_it(environment, chain, owner):
    async with started(*WETINK, "serve", environment=environment) as serving:
        origin = (await serving.until(r"http://\S+/mcp")).removesuffix("/mcp")
        async with owned_by_task(remote_agent(origin)) as agent:
            plan = await agent.deposit()
            assert (plan["owner"], plan["url"]) == (owner, await agent.link(plan))
            await (await agent.caller(plan)).sign_all(chain)
            assert (await agent.status(plan))["status"] == "confirmed"
            console = (await agent.call("wallet_status"))["console_url"]
        assert await run("open", "--no-browser", environment=environment) == (0, f"{console}\n", "")
