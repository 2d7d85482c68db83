"""A wallet's votes, as `get_positions` lists them. It asks the chain, and not the site."""

from planner.context import Context
from planner.products.vaults.results.positions import Stake
from planner.toolkit.common import NextAction, amount
from planner.venues.pnl import SPEC
from planner.venues.pnl.chain import node_of, read_holdings
from planner.venues.pnl.payouts import SOL


async def read_stakes(context: Context, owner: str) -> list[Stake]:
    node = node_of(context)
    held, _ = await read_holdings(node, owner)
    return [
        Stake(
            chain_id=node.chain.id,
            venue=SPEC.name,
            market=it.position.market,
            side=it.position.side,
            paid=amount(SOL, it.position.invested),
            claimable=amount(it.reward.token, it.reward.amount) if it.reward.amount else None,
            next_action=NextAction(
                tool="get_idea", arguments={"market": it.position.market}, why="Shows the idea."
            ),
        )
        for it in held
        # A losing position stays on the chain for ever.
        if it.reward.amount or not it.is_over
    ]
