"""The calls that the docs show of PNL."""

from typing import TYPE_CHECKING

from sandbox.solana.pnl.samples import add_sample_ideas
from sandbox.solana.pnl.site import Pnl
from tests.planner.venues.pnl.stories import PITCH, fill, sign
from tests.support.solana import SolanaWallet

if TYPE_CHECKING:
    from scripts.update_docs.stories import Narrator


async def ideas(say: "Narrator", pnl: Pnl) -> None:
    agent, wallet = say.agent, SolanaWallet(pnl.chain)
    pnl.chain.fund(wallet.address)
    await agent.tool_context.context.connections.link(wallet.address)
    add_sample_ideas(pnl)
    market = (await say.call("search_ideas", text="drill"))["ideas"][0]["market"]
    await sign(agent, wallet, await say.call("prepare_vote", market=market, side="no", amount="1"))
    await say.call("get_idea", market=market)
    fill(pnl, market, "no")
    await say.call("prepare_idea_claim", market=market)
    plan = await say.call("prepare_pitch", **PITCH)
    await sign(agent, wallet, plan)
    await say.call("plan_status", "pitch_drafted", plan_id=plan["plan_id"])
    await say.call("prepare_pnl_username", username="ada")
