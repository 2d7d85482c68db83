"""Tools that draft a plan on Polymarket. They exist in write mode, when the venue is on."""

from typing import Annotated

from mcp.server.mcpserver import MCPServer
from pydantic import Field

from planner.core.plan import Plan
from planner.products.vaults.tools.prepare import SIZE, SlippageArg
from planner.toolkit.envelope import Envelope, envelope
from planner.toolkit.tool_context import ToolContext, TypedAmount, TypedChain, stores
from planner.venues.polymarket import prepare_orders, prepare_plans
from planner.venues.polymarket.access import has_markets
from planner.venues.polymarket.results.orders import OrderEnvelope, order_terms
from planner.venues.polymarket.routes import Place

# The operator wants a GTD order to have three minutes or more.
FEWEST_MINUTES = 3
YEAR_MINUTES = 366 * 24 * 60

MarketArg = Annotated[str, Field(description="Slug, id or link, from search_markets")]
PlaceChainArg = Annotated[
    TypedChain | None,
    Field(description="Where `vault` is, unless on Polygon; or alone: use the USDC there"),
]
PlaceVaultArg = Annotated[
    str | None, Field(description="Take `amount` from this vault, or put the proceeds in it")
]


def register(server: MCPServer[None], tool_context: ToolContext) -> None:
    context = tool_context.context
    if not has_markets(context):
        return
    tool = server.tool(annotations=stores(idempotent=False, chain=True))

    def shown(plan: Plan) -> Envelope:
        return envelope(plan, context.chain_of(plan.intent.chain_id))

    @tool
    async def prepare_order(
        market: MarketArg,
        outcome: Annotated[str, Field(description='Its name, such as "Yes"')],
        side: Annotated[str, Field(description="buy or sell")],
        amount: Annotated[
            TypedAmount | None, Field(description=f"pUSD to buy with, {SIZE}. The fee is on top")
        ] = None,
        shares: Annotated[
            TypedAmount | None, Field(description=f"To sell, or for a limit buy; {SIZE}")
        ] = None,
        price: Annotated[
            TypedAmount | None, Field(description='The limit, or the worst price, such as "0.52"')
        ] = None,
        order_type: Annotated[
            str | None, Field(description="limit, market or fok. Default: limit if it has a price")
        ] = None,
        expires_in_minutes: Annotated[
            int | None, Field(ge=FEWEST_MINUTES, le=YEAR_MINUTES, description="For a limit order")
        ] = None,
        post_only: Annotated[bool, Field(description="A limit order that must not take")] = False,
        slippage_bps: SlippageArg = None,
        chain: PlaceChainArg = None,
        vault: PlaceVaultArg = None,
    ) -> OrderEnvelope:
        """Drafts a Polymarket order from the trading wallet, with its worst price and its fee.
        Once signed it is `settling` until the chain proves its fills: never place it again."""
        request = prepare_orders.OrderRequest(
            market,
            outcome,
            side,
            amount,
            shares,
            price,
            order_type,
            expires_in_minutes,
            post_only,
            slippage_bps,
        )
        plan = await prepare_orders.prepare_order(context, request, Place(chain, vault))
        return OrderEnvelope(**dict(shown(plan)), order=order_terms(plan))

    @tool
    async def prepare_cancel_orders(
        order_ids: Annotated[
            list[str] | str | None,
            Field(description="Up to 20, from get_market_account or plan_status"),
        ] = None,
        market: Annotated[str | None, Field(description="Every order in this market")] = None,
        all: Annotated[bool, Field(description="Every open order")] = False,  # noqa: A002
    ) -> Envelope:
        """Drafts taking Polymarket orders off the book. Give one argument. They can still fill
        until the user has signed."""
        return shown(await prepare_plans.prepare_cancel(context, order_ids, market, everything=all))

    @tool
    async def prepare_market_transfer(
        direction: Annotated[str, Field(description="fund or cash_out")],
        amount: Annotated[TypedAmount, Field(description=f"USDC.e in, or pUSD out, {SIZE}")],
        receiver: Annotated[
            str | None, Field(description="Of a cash_out: label or address. Default: the owner")
        ] = None,
        chain: PlaceChainArg = None,
        vault: PlaceVaultArg = None,
    ) -> Envelope:
        """Drafts moving money into the Polymarket trading wallet, where it is pUSD, or back out:
        USDC.e on Polygon, unless `chain` or `vault` is given. The first funding creates it."""
        place = Place(chain, vault)
        return shown(
            await prepare_plans.prepare_transfer(context, direction, amount, receiver, place)
        )

    @tool
    async def prepare_outcome_action(
        market: MarketArg,
        action: Annotated[str, Field(description="split, merge or redeem")],
        amount: Annotated[
            TypedAmount | None, Field(description="pUSD to split, or pairs to merge (default: all)")
        ] = None,
    ) -> Envelope:
        """Drafts splitting pUSD into a share of each outcome, merging such pairs back into pUSD,
        or redeeming all shares of a market that has resolved."""
        return shown(await prepare_plans.prepare_outcome_action(context, market, action, amount))
