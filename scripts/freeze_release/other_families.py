"""The kinds of plan that are signed on Solana and Starknet."""

from sandbox.chain import LocalChain
from sandbox.solana.pnl.site import Pnl
from sandbox.starknet.chain import LocalStarknet
from tests.planner.venues.pnl import stories as ideas
from tests.planner.venues.strk20 import stories as pool
from tests.support.agent import Agent
from tests.support.solana import SolanaWallet
from tests.support.starknet import StarknetWallet


async def on_solana(agent: Agent, pnl: Pnl) -> None:
    async def signed(tool: str, **arguments: object) -> None:
        await ideas.sign(agent, wallet, await agent.call(tool, **arguments))

    wallet = SolanaWallet(pnl.chain)
    pnl.chain.fund(wallet.address)
    await agent.tool_context.context.connections.link(wallet.address)
    market = ideas.worked_market(pnl)
    await signed("prepare_vote", market=market, side="no", amount="1")
    ideas.fill(pnl, market, "no")
    await signed("prepare_idea_claim", market=market)
    await signed("prepare_idea_claim", market=market, mark_claimed=True)
    await signed("prepare_pnl_username", username="gardener")
    await signed("prepare_pitch", **ideas.PITCH)
    payment = {"token": "SOL", "amount": "1", "receiver": pnl.chain.stranger()}
    await signed("prepare_send", chain="solana", **payment)


async def on_starknet(agent: Agent, chain: LocalChain, starknet: LocalStarknet) -> None:
    wallet = StarknetWallet(starknet, "owner", usdc=100 * pool.UNIT, shielded=100 * pool.UNIT)
    await pool.set_up(agent, chain, wallet)
    for tool, arguments in {
        "prepare_shield": {"amount": "9"},
        "prepare_unshield": pool.OUT,
    }.items():
        plan = await agent.call(tool, **arguments)
        await pool.sign(agent, wallet, plan)
        await pool.until(agent, plan, "confirmed")
