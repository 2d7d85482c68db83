"""The bridge as a leg of a route."""

from planner.context import Context
from planner.products.cash_out.intents import CashOutIntent
from planner.products.routes.find import Hop
from planner.venues.cctp import SPEC
from planner.venues.cctp.settings import cctp_of


async def hops(context: Context, hop: Hop) -> CashOutIntent | None:
    ends = [(context.chain_of(it.chain_id), it.token) for it in (hop.source, hop.target)]
    if hop.source.chain_id == hop.target.chain_id or not all(
        cctp_of(chain) and chain.usdc and chain.usdc.key == token.key for chain, token in ends
    ):
        return None
    # On a chain of another family the owner has no address.
    if hop.payee is None and ends[0][0].family != ends[1][0].family:
        return None
    receiver, name = hop.payee or (hop.owner, None)
    leg = CashOutIntent(
        venue=SPEC.name,
        chain_id=hop.source.chain_id,
        to_chain_id=hop.target.chain_id,
        to_chain_name=ends[1][0].name,
        owner=hop.owner,
        receiver=receiver,
        receiver_name=name,
        token=hop.source.token,
        arriving=hop.target.token,
        amount=None,
        speed="fast",
        signer=hop.signer,
    )
    offered = await context.venue(SPEC.name).speeds(leg)
    return leg if leg.speed in offered else leg.model_copy(update={"speed": "standard"})
