"""The nouns that tests are written in: a chain, its owner, an agent, a browser and a wallet."""

import shutil
from contextlib import AsyncExitStack
from pathlib import Path

import pytest
from playwright.async_api import async_playwright

from sandbox.config import add_solana, add_starknet
from sandbox.world import start_sandbox
from tests.support import chromium
from tests.support.agent import in_process_agent, owned_by_task, stdio_agent
from tests.support.person import Person
from tests.support.proxy import Proxy
from tests.support.worlds import block_time, keep_services_on_loopback, restored, variables_for

__all__ = ["block_time"]

pytest_plugins = ["tests.support.bridge", "tests.support.markets", "tests.support.postgres"]


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    with start_sandbox(tmp_path_factory.mktemp("sandbox"), [31337]) as sandbox:
        keep_services_on_loopback(sandbox)
        yield sandbox


@pytest.fixture
def chain(world):
    """Anvil, put back as it was after each test."""
    world.services.reset()
    with restored(world.chains[0]) as chain:
        yield chain


@pytest.fixture
def owner(chain):
    return chain.owner


@pytest.fixture
def environment(world, chain, tmp_path, request):
    variables = variables_for(world, tmp_path)
    if "solana" in request.fixturenames:
        pnl = request.getfixturevalue("pnl").url if "pnl" in request.fixturenames else None
        config = Path(shutil.copy(world.config, tmp_path / "solana.toml"))
        add_solana(config, chain, request.getfixturevalue("solana"), pnl)
        request.getfixturevalue("circle")
        variables["WETINK_CONFIG"] = str(config)
    if "starknet" in request.fixturenames:
        config = Path(shutil.copy(variables["WETINK_CONFIG"], tmp_path / "starknet.toml"))
        add_starknet(config, chain, request.getfixturevalue("starknet").rpc_url)
        request.getfixturevalue("starknet_circle")
        variables["WETINK_CONFIG"] = str(config)
    if request.config.getoption("--postgres"):
        variables["WETINK_DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
    return variables


@pytest.fixture
async def start_agent(environment):
    """Starts a Wetink in this process, with an MCP client. Keywords override its variables."""
    async with AsyncExitStack() as stack:

        async def start(client_options=None, **variables):
            starting = in_process_agent(environment | variables, client_options or {})
            return await stack.enter_async_context(owned_by_task(starting))

        yield start


@pytest.fixture
async def agent(start_agent):
    return await start_agent()


@pytest.fixture
def spawn_agent(environment):
    """`async with spawn_agent() as agent` runs the real command over stdio."""
    return lambda **variables: stdio_agent(environment | variables)


@pytest.fixture(scope="session")
async def browser():
    async with async_playwright() as playwright:
        launched = await chromium.launch(playwright)
        yield launched
        await launched.close()


@pytest.fixture
async def new_person(browser, chain):
    """A browser profile of its own, with a test wallet."""
    people = []

    async def create(**options):
        people.append(await Person.create(browser, chain, **options))
        return people[-1]

    yield create
    for person in people:
        await person.leave()


@pytest.fixture
async def person(new_person):
    return await new_person()


@pytest.fixture
def new_proxy(chain):
    """Give its `url` to an agent as WETINK_RPC_31337."""
    proxies = []

    def create(delay=0.0):
        proxies.append(Proxy(chain.rpc_url, delay))
        return proxies[-1]

    yield create
    for proxy in proxies:
        proxy.close()
