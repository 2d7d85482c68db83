"""Two chains with Circle's bridge between them, and an agent and a person who use both."""

from contextlib import AsyncExitStack
from dataclasses import dataclass

import pytest

from sandbox.services.bridge import Bridge
from sandbox.world import LocalChain, start_sandbox
from tests.support.agent import in_process_agent, owned_by_task
from tests.support.person import Person
from tests.support.worlds import keep_services_on_loopback, restored, variables_for


@dataclass(frozen=True)
class TwoChains:
    source: LocalChain
    destination: LocalChain
    iris: Bridge
    environment: dict[str, str]


@pytest.fixture(scope="session")
def bridge_world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bridge")
    with start_sandbox(folder, stage_seconds=0) as sandbox:
        keep_services_on_loopback(sandbox)
        yield sandbox


@pytest.fixture
def bridge(bridge_world, tmp_path):
    """Both chains and the levers, put back as they were after each test."""
    source, destination = bridge_world.chains
    bridge_world.services.reset()
    with restored(source), restored(destination):
        bridge_world.markets.reset()
        environment = variables_for(bridge_world, tmp_path)
        yield TwoChains(source, destination, bridge_world.services.bridge, environment)


@pytest.fixture
async def start_bridge_agent(bridge):
    """As `start_agent`. Those of one test share their state, so a second is a restart."""
    async with AsyncExitStack() as stack:

        async def start(client_options=None, **variables):
            starting = in_process_agent(bridge.environment | variables, client_options or {})
            return await stack.enter_async_context(owned_by_task(starting))

        yield start


@pytest.fixture
async def bridge_agent(start_bridge_agent):
    return await start_bridge_agent()


@pytest.fixture
async def bridge_person(browser, bridge):
    person = await Person.create(browser, bridge.source)
    person.wallet.add_chain(bridge.destination)
    yield person
    await person.leave()
