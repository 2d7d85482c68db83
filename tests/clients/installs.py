"""Each one-step install, from a snapshot of the source, into an environment that starts empty.

`make clients` fills uv's cache and then runs this file. Its name keeps it out of `make test`.
"""

import json
import sys

import pytest

from scripts import bundle
from tests.clients.model import LAST_WORDS, scripted_model
from tests.clients.packages import UV_VARIABLES, mcpb_modules
from tests.clients.programs import PROGRAMS
from tests.support.agent import stdio_agent
from tests.support.distributions import ROOT, build_wheel, call, snapshot
from tests.wetink.command import started
from tests.wetink.walkthrough import share_address, sign_to_the_end

pytestmark = pytest.mark.timeout(600)

# The maker's own code for turning a manifest and the user's settings into a command.
BUNDLE_COMMAND = """
import { readFileSync } from "node:fs";
import { getMcpConfigForManifest } from "@anthropic-ai/mcpb";
const [extensionPath, settings] = process.argv.slice(1);
const manifest = JSON.parse(readFileSync(`${extensionPath}/manifest.json`, "utf8"));
const options = { manifest, extensionPath, userConfig: JSON.parse(settings) };
console.log(JSON.stringify(await getMcpConfigForManifest(options)));
"""


@pytest.fixture
def shell(home):
    return home | UV_VARIABLES | {"UV_OFFLINE": "1"}


@pytest.fixture
def settings(environment, shell):
    """A shell whose Wetink uses the test's chain, and leaves the mode to the manifest."""
    return shell | {name: it for name, it in environment.items() if name != "WETINK_MODE"}


async def succeeds(*command, environment):
    async with started(*command, environment=environment, cwd=environment["HOME"]) as running:
        assert await running.finish() == 0, running.stdout + running.stderr
    return running.stdout


async def reads_by_default_and_deposits_when_asked(launch, settings, chain):
    """`launch` takes the user's choices, and gives the command and its variables."""
    command, variables = launch({})
    async with stdio_agent(settings | variables, command) as agent:
        names = {tool.name for tool in (await agent.client.list_tools()).tools}
    assert ("list_vaults" in names, "prepare_deposit" in names) == (True, False)

    before = chain.balance(chain.addresses.usdc, chain.owner)
    command, variables = launch({"mode": "write"})
    async with stdio_agent(settings | variables, command) as agent:
        plan = await agent.deposit("100")
        caller = await agent.caller(plan)
        (await agent.http.get(f"{caller.origin}/sign")).raise_for_status()
        await caller.sign_all(chain)
        assert (await agent.outcome(plan))["status"] == "confirmed"
    assert before - chain.balance(chain.addresses.usdc, chain.owner) == 100 * 10**6


@pytest.mark.parametrize("source", ["wheel", "git_url"])
async def test_the_demo_runs_on_the_declared_dependencies(source, shell, tmp_path, new_person):
    """They are the newest that pyproject.toml allows, without any that only the tests need."""
    wanted = build_wheel(tmp_path) if source == "wheel" else f"git+{snapshot(tmp_path)}"
    programs = tmp_path / "my tools"
    install = ("uv", "tool", "install", "--python", sys.executable, wanted)
    await succeeds(*install, environment=shell | {"UV_TOOL_BIN_DIR": str(programs)})

    newcomer = await new_person(test_wallet=False, demo_wallet=True)
    command = (programs / "wetink", "demo", "--no-browser")
    async with started(*command, environment={}, cwd=shell["HOME"]) as demo:
        await sign_to_the_end(demo, await share_address(demo, newcomer))


async def test_claude_code_validates_installs_and_starts_the_plugin(settings, tmp_path, agent):
    program, clone = PROGRAMS["claude-code"], tmp_path / "my clone"
    call("git", "clone", snapshot(tmp_path), clone)
    for arguments in (
        ("validate", "--strict", clone / ".claude-plugin/marketplace.json"),
        ("validate", "--strict", clone / ".claude-plugin/plugin.json"),
        ("install", "wetink", "--marketplace", clone),
    ):
        await succeeds(program.path(), "plugin", *arguments, environment=settings)

    async def one_turn(*calls):
        with scripted_model(calls) as model:
            arguments, variables = program.launch(model.url)
            allowed = "mcp__plugin_wetink_wetink"
            # The first start also builds and installs Wetink.
            patience = {"MCP_TIMEOUT": "80000", "MCP_CONNECT_TIMEOUT_MS": "80000"}
            environment = settings | variables | patience
            said = await succeeds(program.path(), *arguments, allowed, environment=environment)
        assert LAST_WORDS in said
        return model

    model = await one_turn()
    assert ("list_vaults" in model.schemas, "prepare_deposit" in model.schemas) == (True, False)
    for task in ("saving", "paying", "trading"):
        assert f"wetink:wetink-{task}" in json.dumps(model.requests)

    configure = ("plugin", "install", "wetink@wetink", "--config", "mode=write")
    await succeeds(program.path(), *configure, environment=settings)
    deposit = {"chain": "31337", "vault": "sbUSD", "amount": "12.5"}
    model = await one_turn(("prepare_deposit", deposit))
    assert (await agent.call("prepare_deposit", **deposit))["summary"] in model.results[0]


async def test_mcpb_unpacks_and_validates_the_bundle_and_it_starts(settings, tmp_path, chain):
    mcpb, folder = mcpb_modules() / ".bin/mcpb", tmp_path / "Claude Extensions"
    await succeeds(mcpb, "unpack", bundle.build(tmp_path), folder, environment=settings)
    await succeeds(mcpb, "validate", folder / "manifest.json", environment=settings)

    def launch(choices):
        script = ("--input-type=module", "--eval", BUNDLE_COMMAND, folder, json.dumps(choices))
        entry = json.loads(call("node", *script, cwd=mcpb_modules()))
        return [entry["command"], *entry["args"]], entry["env"]

    await reads_by_default_and_deposits_when_asked(launch, settings, chain)


async def test_the_package_that_server_json_names_starts(settings, tmp_path, chain):
    [package] = json.loads((ROOT / "server.json").read_bytes())["packages"]
    [mode] = package["environmentVariables"]
    # The folder stands in for the registry, which does not have the package.
    index = {"UV_FIND_LINKS": str(build_wheel(tmp_path).parent), "UV_PYTHON": sys.executable}

    def launch(choices):
        command = [package["runtimeHint"], f"{package['identifier']}@{package['version']}"]
        return command, index | {mode["name"]: choices.get("mode", mode["default"])}

    await reads_by_default_and_deposits_when_asked(launch, settings, chain)
