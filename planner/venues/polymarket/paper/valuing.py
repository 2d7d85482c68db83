"""What paper positions would fetch now: from the bids after fees, or from the market's result."""

import asyncio
from dataclasses import dataclass
from functools import partial

from pydantic import BaseModel

from planner.chains.evm.rpc.multicall import read_all
from planner.chains.evm.rpc.node import Node
from planner.context import Context
from planner.errors import WetinkError, or_error
from planner.text import clean
from planner.venues.polymarket.access import polymarket
from planner.venues.polymarket.api.gamma import find_market
from planner.venues.polymarket.build.book import Book, FeeRate, read_book, read_fee, walk
from planner.venues.polymarket.build.outcomes import payout_reads, payouts_in
from planner.venues.polymarket.contracts import Contracts
from planner.venues.polymarket.markets import ONE
from planner.venues.polymarket.paper.ledger import Held
from planner.venues.polymarket.results.reads import figure


class PaperPosition(BaseModel):
    market: str
    question: str
    outcome: str
    shares: str
    paper_cost: str
    # Null is unknown, and the note says why.
    paper_value: str | None
    paper_profit: str | None
    note: str | None


@dataclass(frozen=True)
class Valued:
    held: Held
    value: int | None
    note: str | None = None

    def result(self) -> PaperPosition:
        market, value = self.held.market, self.value
        return PaperPosition(
            market=market.slug if 0 < len(market.slug) <= 60 else market.id,
            question=clean(market.question, 80),
            outcome=market.outcomes[self.held.outcome].name,
            shares=figure(self.held.shares),
            paper_cost=figure(self.held.cost),
            paper_value=figure(value),
            paper_profit=figure(None if value is None else value - self.held.cost),
            note=self.note and clean(self.note, 100),
        )


async def read_payout(node: Node, held: Held) -> int | None:
    contracts = Contracts(node.chain)
    readings = await read_all(node, payout_reads(contracts, held.market))
    payouts = payouts_in(readings, contracts, held.market)
    return payouts[held.outcome] if payouts else None


async def value_all(context: Context, positions: list[Held], *, cached: bool) -> list[Valued]:
    venue, node = polymarket(context)

    async def value(held: Held) -> Valued:
        read, now = partial(_read_outlet, node, held), context.plans.now()
        outlet = await or_error(
            venue.valuations.get(held.token_id, now, read) if cached else read()
        )
        return _valued(held, outlet)

    return await asyncio.gather(*map(value, positions))


async def _read_outlet(node: Node, held: Held) -> tuple[Book, FeeRate] | int | None:
    """The book while it trades, and then the payout."""
    market, book = await asyncio.gather(
        find_market(node, held.market.id), read_book(node, held.token_id)
    )
    if book and market.is_trading:
        return book, await read_fee(node, market)
    return await read_payout(node, held)


def _valued(held: Held, outlet: tuple[Book, FeeRate] | int | WetinkError | None) -> Valued:
    if isinstance(outlet, WetinkError):
        return Valued(held, None, f"Its price could not be read. {outlet.message}")
    if outlet is None:
        return Valued(held, None, "The market is not trading, and has no result yet.")
    if isinstance(outlet, int):
        return Valued(held, held.shares * outlet // ONE, "Resolved, and ready to settle.")
    sale = walk(outlet[0].facing("sell"), held.shares, outlet[1])
    note = f"Buyers would take only {figure(sale.shares)} shares. The rest are not counted."
    return Valued(held, sale.cash - sale.fee, None if sale.whole else note)
