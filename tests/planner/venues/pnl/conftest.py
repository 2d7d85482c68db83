import pytest

from tests.support.solana import SolanaWallet


@pytest.fixture
def market(pnl):
    return pnl.open_market(name="Tool Library", tokenSymbol="TOOLS")


@pytest.fixture
def start_voter(start_agent, pnl, solana_wallet):
    """Its store has only a Solana wallet."""

    async def start(**variables):
        started = await start_agent(**{"WETINK_OWNER": ""} | variables)
        await started.tool_context.context.connections.link(solana_wallet.address)
        return started

    return start


@pytest.fixture
async def agent(start_voter):
    return await start_voter()


@pytest.fixture
def link_wallet(agent, solana):
    async def link(name, seed):
        wallet = SolanaWallet(solana, seed)
        solana.fund(wallet.address)
        await agent.tool_context.context.connections.link(wallet.address, name)
        return wallet

    return link
