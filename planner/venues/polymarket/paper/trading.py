"""Paper orders against the live book, settling and resetting. Each says what it did."""

import asyncio
from dataclasses import dataclass

from planner.context import Context
from planner.errors import WetinkError, or_error
from planner.inputs.amounts import Portion, Typed, parse_amount
from planner.text import money
from planner.venues.polymarket.access import polymarket
from planner.venues.polymarket.api.gamma import find_market, find_outcome
from planner.venues.polymarket.build.amounts import LEAST_CASH, to_lots
from planner.venues.polymarket.build.book import Level, Walk, read_book, read_fee, walk
from planner.venues.polymarket.contracts import Contracts
from planner.venues.polymarket.markets import ONE, Side
from planner.venues.polymarket.paper.ledger import (
    MOST_STARTING_CASH,
    STARTING_CASH,
    Held,
    Ledger,
    change_ledger,
    read_ledger,
)
from planner.venues.polymarket.paper.valuing import read_payout
from planner.venues.polymarket.parse import parse_price
from planner.venues.polymarket.prepare_orders import as_shares
from planner.venues.polymarket.results.reads import figure

SIZING = 'Buy with `amount` or `shares`, and sell with `shares` ("max" for all).'


@dataclass(frozen=True)
class PaperOrder:
    market: str
    outcome: str
    side: Side
    amount: Typed | None
    shares: Typed | None
    price: Typed | None


async def trade(context: Context, order: PaperOrder) -> tuple[Ledger, str, Walk]:
    """Whole or not at all. Returns the ledger, the outcome's token id and the fill."""
    _, node = polymarket(context)
    pusd, buys, in_cash = Contracts(node.chain).pusd, order.side == "buy", order.amount is not None
    if in_cash == (order.shares is not None):
        raise WetinkError("invalid_argument", "Give either `amount` or `shares`.", SIZING)
    if in_cash and not buys:
        raise WetinkError("invalid_argument", "A sale is sized in `shares`.", SIZING)
    if order.amount is not None:
        size = parse_amount(order.amount, pusd)
    else:
        size = parse_amount(order.shares or "0", as_shares(pusd))
    if buys and not in_cash and isinstance(size, Portion):
        message = "A part of the cash is an `amount`, not `shares`."
        raise WetinkError("invalid_argument", message, SIZING)
    limit = None if order.price is None else parse_price(order.price)

    market = await find_market(node, order.market)
    ref = market.ref()
    of = Held(market=ref, outcome=find_outcome(ref, order.outcome))
    if not market.is_trading or (book := await read_book(node, of.token_id)) is None:
        hint = 'action="settle" pays out paper positions once their market has resolved.'
        raise WetinkError("market_closed", "This market is not taking orders.", hint)
    fee, levels = await read_fee(node, market), _within(book.facing(order.side), order.side, limit)

    def fill(ledger: Ledger) -> Walk:
        if buys:
            whole = fee.cash_within(size.of(ledger.cash)) if isinstance(size, Portion) else size
            wanted = to_lots(whole)
        else:
            wanted = _to_sell(ledger.positions.get(of.token_id, of).shares, size)
        filled = walk(levels, wanted, fee, in_cash=in_cash)
        _require_fill(filled, order.side, wanted, limit)
        if buys:
            ledger.buy(of.model_copy(), filled)
        else:
            ledger.sell(of.token_id, filled)
        return filled

    ledger, filled = await change_ledger(context, fill)
    return ledger, of.token_id, filled


async def settle(context: Context) -> tuple[Ledger, str]:
    _, node = polymarket(context)
    positions = (await read_ledger(context)).positions
    found = await asyncio.gather(*(or_error(read_payout(node, it)) for it in positions.values()))
    payouts = {key: it for key, it in zip(positions, found, strict=True) if isinstance(it, int)}
    errors = [each for each in found if isinstance(each, WetinkError)]
    if errors and not payouts:
        raise errors[0]
    ledger, paid = await change_ledger(
        context,
        lambda it: [it.settle(*each) for each in payouts.items() if each[0] in it.positions],
    )
    said = f"Paper positions settled: {len(paid)}, for {money(sum(paid))} of paper cash."
    unknown = f" The result of {len(errors)} more could not be read." if errors else ""
    return ledger, (said if paid else "No paper position's market has resolved.") + unknown


async def reset(context: Context, amount: Typed | None) -> tuple[Ledger, str]:
    pusd = Contracts(polymarket(context)[1].chain).pusd
    cash = STARTING_CASH if amount is None else parse_amount(amount, pusd)
    if isinstance(cash, Portion) or not ONE <= cash <= MOST_STARTING_CASH:
        message = f"Paper cash starts at a figure from 1 to {MOST_STARTING_CASH // ONE}."
        raise WetinkError("invalid_argument", message, "Give that as `amount`, or leave it out.")
    ledger, _ = await change_ledger(context, lambda it: it.reset(cash))
    return ledger, f"The paper ledger starts again, with {money(cash)} of paper cash."


def _within(levels: list[Level], side: Side, limit: int | None) -> list[Level]:
    if limit is None:
        return levels
    return [it for it in levels if (it.price <= limit if side == "buy" else it.price >= limit)]


def _to_sell(held: int, size: int | Portion) -> int:
    wanted = size.of(held) if isinstance(size, Portion) else size
    if not held or wanted > held:
        message = f"The paper ledger holds {figure(held)} shares of that outcome."
        raise WetinkError("insufficient_balance", message, "With no arguments, this lists them.")
    # All of it leaves no crumb to take up a place in the ledger.
    return held if wanted == held else to_lots(wanted)


def _require_fill(fill: Walk, side: Side, wanted: int, limit: int | None) -> None:
    if wanted and not fill.whole:
        where = f" at {money(limit)} or better" if limit else ""
        message = (
            f"The book holds only {figure(fill.shares)} shares{where}, for {money(fill.cash)}."
        )
        raise WetinkError("book_too_thin", message, "Nothing was traded: paper orders never rest.")
    if not wanted or (side == "buy" and fill.cash < LEAST_CASH):
        message = (
            "As with a real order, a buy is for $1 or more, and a sale for 0.01 share or more."
        )
        raise WetinkError("amount_too_small", message, SIZING)
