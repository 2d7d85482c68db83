"""What copying a trader's latest orders could have made, at most. No past book is known."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from planner.chains.evm.rpc.node import Node
from planner.text import timestamp
from planner.venues.polymarket.api.batches import read_books, read_markets, read_payouts
from planner.venues.polymarket.api.data import read_price_at
from planner.venues.polymarket.api.trades import Fill, read_trades
from planner.venues.polymarket.build.book import Book, FeeRate, read_fee, walk
from planner.venues.polymarket.markets import ONE
from planner.venues.polymarket.reads.gaps import Gaps
from planner.venues.polymarket.results.reads import figure
from planner.venues.polymarket.results.sections import Sample
from planner.venues.polymarket.results.traders import Replay, ReplayFigures

# Each order costs one request for its later price.
MOST_FILLS, MOST_ORDERS = 500, 40
SAME_ORDER_SECONDS = 60
NOTE = (
    "An upper bound: it assumes that the whole stake always filled at one price. Each trade is at "
    "the worse of their price and the price after the delay, with half the spread and today's fee."
)
HINDSIGHT = " If they were picked for these same trades, it proves nothing: use since_watched."


@dataclass(frozen=True)
class Copying:
    # Spent on each of the trader's buys, with the fee on top.
    stake: int
    delay: int
    spread: int


@dataclass(frozen=True)
class _Outcome:
    fee: FeeRate
    payout: int | None
    book: Book | None

    def worth(self, shares: int) -> int | None:
        if self.payout is not None:
            return shares * self.payout // ONE
        if self.book is None:
            return None
        sale = walk(self.book.facing("sell"), shares, self.fee)
        return sale.cash - sale.fee


@dataclass
class _Copy:
    theirs: int = 0
    shares: int = 0
    cash: int = 0


@dataclass
class _Run:
    copies: defaultdict[str, _Copy] = field(default_factory=lambda: defaultdict(_Copy))
    skipped: Counter[str] = field(default_factory=Counter)
    spent: int = 0
    fees: int = 0

    def follow(self, order: Fill, price: int, fee: FeeRate, stake: int) -> None:
        """A sale is of the same part of the holding as the trader sold of theirs."""
        copy = self.copies[order.token_id]
        if order.side == "buy":
            copy.theirs += order.size
            if price >= ONE:
                self.skipped["price_reached_1"] += 1
                return
            shares, cash = stake * ONE // price, -stake
            self.spent += stake
        else:
            held, copy.theirs = copy.theirs, max(0, copy.theirs - order.size)
            if not (held and copy.shares):
                self.skipped["sale_of_an_earlier_buy"] += 1
                return
            sold = copy.shares * min(order.size, held) // held
            shares, cash = -sold, sold * price // ONE
        paid = fee.on(abs(shares), price)
        copy.shares += shares
        copy.cash += cash - paid
        self.fees += paid

    def profits(self, outcomes: dict[str, _Outcome]) -> tuple[int, int | None, int | None]:
        """Of what is finished, of what is still open, and of both."""
        finished, unfinished, known = 0, 0, True
        for token_id, copy in self.copies.items():
            outcome = outcomes[token_id]
            worth = outcome.worth(copy.shares) if copy.shares else 0
            if worth is None:
                known = False
            elif outcome.payout is None and copy.shares:
                unfinished += copy.cash + worth
            else:
                finished += copy.cash + worth
        return (finished, unfinished, finished + unfinished) if known else (finished, None, None)


async def replay(
    node: Node, wallet: str, copying: Copying, since: int | None, gaps: Gaps
) -> Replay:
    return Replay(
        stake_usd=figure(copying.stake),
        delay_seconds=copying.delay,
        spread=figure(copying.spread),
        result=await gaps.around("The replay", _figures(node, wallet, copying, since, gaps)),
        note=NOTE + ("" if since else HINDSIGHT),
    )


async def _figures(
    node: Node, wallet: str, copying: Copying, since: int | None, gaps: Gaps
) -> ReplayFigures:
    fills = await read_trades(node, wallet, MOST_FILLS, since)
    gaps.left_out("Trades of the replay", fills.unreadable)
    every = _orders(reversed(fills.rows))
    orders = every[-MOST_ORDERS:]
    outcomes, prices = await asyncio.gather(
        _outcomes(node, orders),
        asyncio.gather(
            *(read_price_at(node, it.token_id, it.timestamp + copying.delay) for it in orders)
        ),
    )
    ours, theirs, half = _Run(), _Run(), copying.spread // 2
    for order, later in zip(orders, prices, strict=True):
        if (outcome := outcomes.get(order.token_id)) is None:
            ours.skipped["market_not_found"] += 1
            continue
        both = (order.price, order.price if later is None else later)
        price = max(both) + half if order.side == "buy" else max(0, min(both) - half)
        ours.follow(order, price, outcome.fee, copying.stake)
        theirs.follow(order, order.price, FeeRate(), copying.stake)
    finished, unfinished, whole = ours.profits(outcomes)
    if unknown := ours.skipped["market_not_found"]:
        gaps.add(f"Orders left out of the replay because their market is not listed: {unknown}.")
    partial = bool(unknown or fills.unreadable) or len(every) > len(orders)
    if whole is None:
        gaps.add("The replay still holds an outcome that has neither an order book nor a result.")
    return ReplayFigures(
        sample=Sample(size=len(orders), cut=fills.cut or partial),
        first_at=timestamp(orders[0].timestamp) if orders else None,
        copied=len(orders) - ours.skipped.total(),
        skipped=dict(ours.skipped),
        without_later_price=prices.count(None),
        spent_usd=figure(ours.spent),
        fees_usd=figure(ours.fees),
        finished_profit_usd=figure(finished),
        open_profit_usd=figure(unfinished),
        profit_upper_bound_usd=figure(whole),
        profit_at_their_prices_usd=figure(theirs.profits(outcomes)[2]),
    )


def _orders(fills: Iterable[Fill]) -> list[Fill]:
    """Oldest first. One order can be many fills, and it is copied once."""
    groups: list[list[Fill]] = []
    latest: dict[str, list[Fill]] = {}
    for fill in fills:
        group = latest.get(fill.token_id)
        if (
            group
            and group[0].side == fill.side
            and fill.timestamp - group[0].timestamp < SAME_ORDER_SECONDS
        ):
            group.append(fill)
        else:
            latest[fill.token_id] = [fill]
            groups.append(latest[fill.token_id])
    return [_merged(group) for group in groups]


def _merged(fills: list[Fill]) -> Fill:
    size = sum(it.size for it in fills)
    price = sum(it.size * it.price for it in fills) // size
    return fills[0].model_copy(update={"size": size, "price": price})


async def _outcomes(node: Node, orders: list[Fill]) -> dict[str, _Outcome]:
    conditions = [it.condition for it in orders]
    markets, payouts = await asyncio.gather(
        read_markets(node, conditions), read_payouts(node, conditions)
    )
    fees = await asyncio.gather(*(read_fee(node, it) for it in markets.values()))
    outcomes = {
        token_id: _Outcome(fee, payout, None)
        for (condition, market), fee in zip(markets.items(), fees, strict=True)
        if len(ids := market.token_ids or ()) == 2
        for token_id, payout in zip(ids, payouts.get(condition, (None, None)), strict=True)
    }
    traded = {it.token_id for it in orders} & outcomes.keys()
    books = await read_books(node, (it for it in traded if outcomes[it].payout is None))
    return {it: replace(outcomes[it], book=books.get(it)) for it in traded}
