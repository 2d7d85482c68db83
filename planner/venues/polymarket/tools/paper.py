"""Paper trading. It needs neither write mode nor a wallet."""

from typing import Annotated, Literal

from mcp.server.mcpserver import MCPServer
from pydantic import BaseModel, Field, StrictInt

from planner.context import Context
from planner.errors import WetinkError
from planner.text import money
from planner.toolkit.tool_context import ToolContext, TypedAmount, stores
from planner.venues.polymarket.markets import ONE
from planner.venues.polymarket.paper import trading
from planner.venues.polymarket.paper.ledger import Ledger, read_ledger
from planner.venues.polymarket.paper.valuing import PaperPosition, value_all
from planner.venues.polymarket.parse import parse_choice
from planner.venues.polymarket.prepare_orders import SIDES
from planner.venues.polymarket.results.reads import figure

PAPER = (
    "Paper trading: no real money moved, and none of this is owned. A paper order takes nothing "
    "off the book and waits for no signature, so real results would be worse."
)
ACTIONS = {name: name for name in ("positions", "settle", "reset")}
HOW = "To trade, give `market`, `outcome`, `side` and a size. Otherwise give only `action`."


class PaperFill(BaseModel):
    side: str
    shares: str
    average_price: str
    # Before the fee.
    paper_amount: str
    paper_fee: str


class PaperResult(BaseModel):
    paper: Literal[True] = True
    notice: str = PAPER
    message: str
    fill: PaperFill | None
    paper_cash: str
    started_with: str
    paper_realized_profit: str
    paper_fees: str
    # Cash and what the positions would fetch. Null after a trade, or if one of them is unknown.
    paper_total: str | None
    # After a trade, only the one that was traded.
    paper_positions: list[PaperPosition]


def register(server: MCPServer[None], tool_context: ToolContext) -> None:
    context = tool_context.context

    @server.tool(annotations=stores(idempotent=False, chain=True))
    async def paper_order(
        market: Annotated[str | StrictInt | None, Field(description="Slug, id or link")] = None,
        outcome: str | None = None,
        side: Annotated[str | None, Field(description="buy or sell")] = None,
        amount: Annotated[
            TypedAmount | None, Field(description="Dollars to buy with, or to reset to")
        ] = None,
        shares: Annotated[TypedAmount | None, Field(description='A number, or "max"')] = None,
        price: Annotated[TypedAmount | None, Field(description="The worst price")] = None,
        action: Annotated[
            str | None, Field(description="Instead: positions (default), settle or reset")
        ] = None,
    ) -> PaperResult:
        """Practice with pretend money: fills at once against Polymarket's live book, with fees.
        Nothing is signed or owned. Always tell the user that it is paper."""
        if action is None and market is not None and outcome and side:
            chosen = parse_choice("side", side, SIDES)
            order = trading.PaperOrder(str(market), outcome, chosen, amount, shares, price)
            return await _traded(context, order)
        action = parse_choice("action", action or "positions", ACTIONS)
        unused = (market, outcome, side, shares, price, None if action == "reset" else amount)
        if any(each is not None for each in unused):
            raise WetinkError("invalid_argument", "That is neither an order nor an action.", HOW)
        if action == "settle":
            return await _result(context, *await trading.settle(context))
        if action == "reset":
            return await _result(context, *await trading.reset(context, amount))
        message = "Each paper position's value is what it would fetch now, after fees."
        return await _result(context, await read_ledger(context), message)


async def _traded(context: Context, order: trading.PaperOrder) -> PaperResult:
    ledger, token_id, fill = await trading.trade(context, order)
    message = (
        f"On paper, {'bought' if order.side == 'buy' else 'sold'} {figure(fill.shares)} shares "
        f"for {money(fill.cash)}, with a fee of {money(fill.fee)}."
    )
    result = await _result(context, ledger, message, only=token_id)
    result.fill = PaperFill(
        side=order.side,
        shares=figure(fill.shares),
        average_price=figure(fill.cash * ONE // fill.shares),
        paper_amount=figure(fill.cash),
        paper_fee=figure(fill.fee),
    )
    return result


async def _result(
    context: Context, ledger: Ledger, message: str, only: str | None = None
) -> PaperResult:
    shown = [held for key, held in ledger.positions.items() if only in (None, key)]
    valued = await value_all(context, shown, cached=False)
    values = [each.value for each in valued if each.value is not None]
    is_whole = only is None and len(values) == len(valued)
    return PaperResult(
        message=message,
        fill=None,
        paper_cash=figure(ledger.cash),
        started_with=figure(ledger.started_with),
        paper_realized_profit=figure(ledger.realized),
        paper_fees=figure(ledger.fees),
        paper_total=figure(ledger.cash + sum(values)) if is_whole else None,
        paper_positions=[each.result() for each in valued],
    )
