"""One chain with Polymarket's stand-ins on it, and an agent and a person who trade there."""

from contextlib import AsyncExitStack
from dataclasses import dataclass

import pytest

from sandbox.npm import hardhat_artifact
from sandbox.polymarket.levers import Levers
from sandbox.world import MARKETS_CHAIN_ID, LocalChain, start_sandbox
from tests.support.accounts.contracts import Contract, install
from tests.support.accounts.safe import NOBODY, RELEASES
from tests.support.accounts.sending import send_from, succeed
from tests.support.agent import in_process_agent, owned_by_task
from tests.support.person import Person
from tests.support.worlds import keep_services_on_loopback, restored, variables_for


@dataclass(frozen=True)
class Polymarket:
    chain: LocalChain
    levers: Levers
    environment: dict[str, str]

    def deploy_real_safe(self, owner):
        """As `levers.deploy_safe`, with the code of its makers' Safe 1.3.0."""
        chain, address = self.chain, self.levers.contracts.safe_of(owner)
        singleton = _safe_artifact("GnosisSafeL2")
        handler = install(chain, _safe_artifact("handler/CompatibilityFallbackHandler")).address
        proxy = _safe_artifact("proxies/GnosisSafeProxy")
        install(chain, proxy, install(chain, singleton).address, at=address)
        setup = Contract(chain, singleton, address).encode(
            "setup", [owner], 1, NOBODY, b"", handler, NOBODY, 0, NOBODY
        )
        succeed(chain, send_from(chain, chain.deployer, address, setup))
        return address


def _safe_artifact(source):
    path = f"build/artifacts/contracts/{source}.sol/{source.rpartition('/')[2]}.json"
    return hardhat_artifact(RELEASES["1.3.0"][0], path)


@pytest.fixture(scope="session")
def market_world(tmp_path_factory):
    with start_sandbox(tmp_path_factory.mktemp("markets"), [MARKETS_CHAIN_ID]) as sandbox:
        keep_services_on_loopback(sandbox)
        yield sandbox


@pytest.fixture
def polymarket(market_world, tmp_path, request):
    """The chain and the levers, put back as they were after each test."""
    environment = variables_for(market_world, tmp_path) | {"WETINK_VENUES": "polymarket"}
    if request.config.getoption("--postgres"):
        environment["WETINK_DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
    market_world.services.reset()
    with restored(market_world.chains[0]) as chain:
        market_world.markets.reset()
        yield Polymarket(chain, market_world.markets, environment)


@pytest.fixture
async def start_market_agent(polymarket):
    """As `start_agent`. Those of one test share their state, so a second is a restart."""
    async with AsyncExitStack() as stack:

        async def start(client_options=None, **variables):
            starting = in_process_agent(polymarket.environment | variables, client_options or {})
            return await stack.enter_async_context(owned_by_task(starting))

        yield start


@pytest.fixture
async def market_agent(start_market_agent):
    return await start_market_agent()


@pytest.fixture
async def market_person(browser, polymarket):
    person = await Person.create(browser, polymarket.chain)
    yield person
    await person.leave()
