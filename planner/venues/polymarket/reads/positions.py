"""A trading wallet's positions. Polymarket says which and at what cost; the chain says how many
shares there are, and what they pay once the market has resolved. Polymarket's list can lag, so the
markets of Wetink's own plans are looked at too."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass

from planner.chains.evm.abi.codec import to_bytes
from planner.chains.evm.abi.erc1155 import BALANCE_OF_ID
from planner.chains.evm.rpc.multicall import Read, Readings, read_all
from planner.chains.evm.rpc.node import Node
from planner.context import Context
from planner.venues.polymarket import abi
from planner.venues.polymarket.api.data import Holding, read_holdings
from planner.venues.polymarket.api.gamma import Market, markets_of
from planner.venues.polymarket.build.amounts import LOT
from planner.venues.polymarket.contracts import Contracts
from planner.venues.polymarket.intents import OrderIntent, OutcomeIntent
from planner.venues.polymarket.markets import ONE, MarketRef
from planner.venues.polymarket.reads.quality import resolution_of
from planner.venues.polymarket.results.reads import MarketPosition, figure

# The Data API rounds its sizes.
ROUNDING = ONE // 100
MOST_PLANS = 200


@dataclass(frozen=True)
class Position:
    # With a size of 0 when only Wetink's own plans led to it.
    listed: Holding
    shares: int
    # What one share is redeemed for, once the chain has the result.
    payout: int | None

    @property
    def status(self) -> str:
        if self.payout is None:
            return "resolving" if self.listed.redeemable else "open"
        return "redeemable" if self.payout else "lost"

    @property
    def price(self) -> int | None:
        return self.listed.current_price if self.payout is None else self.payout

    @property
    def value(self) -> int | None:
        return None if self.price is None else self.shares * self.price // ONE

    @property
    def agrees(self) -> bool:
        return abs(self.shares - self.listed.current_size) < ROUNDING

    @property
    def cost(self) -> int | None:
        return self.listed.total_cost_usdc if self.agrees else None

    @property
    def profit(self) -> int | None:
        return None if self.value is None or self.cost is None else self.value - self.cost

    @property
    def note(self) -> str | None:
        if not self.listed.current_size:
            return (
                "These shares are on the chain, and Polymarket does not list them yet. Their cost, "
                "and so the profit or loss, is unknown until it does."
            )
        if not self.agrees:
            return (
                f"Polymarket lists {figure(self.listed.current_size)} shares and the chain has "
                f"{figure(self.shares)}, so the profit or loss is unknown until it catches up."
            )
        if self.listed.outcome_index is None:
            return "Polymarket does not say which outcome these shares are of."
        return "Polymarket gives no price or no cost for it." if self.profit is None else None

    def result(self) -> MarketPosition:
        listed = self.listed
        return MarketPosition(
            market=listed.handle,
            question=listed.title or None,
            outcome=listed.outcome or None,
            status=self.status,
            shares=figure(self.shares),
            average_price=figure(listed.avg_price),
            cost_usd=figure(self.cost),
            fees_usd=figure(listed.entry_fees_usdc if self.agrees else None),
            price=figure(self.price),
            value_usd=figure(self.value),
            unrealized_pnl_usd=figure(self.profit),
            realized_pnl_usd=figure(listed.realized_pnl),
            note=self.note,
        )


@dataclass(frozen=True)
class Positions:
    # What can be redeemed first, then by value.
    held: list[Position]
    # How many more entries of Polymarket's list could not be read.
    unreadable: int


async def read_positions(context: Context, node: Node, owner: str, wallet: str) -> Positions:
    """Less than 0.01 share is left out: no order can sell it, and it pays under a cent."""
    (listed, unreadable), traded = await asyncio.gather(
        read_holdings(node, wallet), _traded(context, owner, wallet)
    )
    holdings = {it.token_id: it for it in (*(h for ref in traded for h in _unlisted(ref)), *listed)}
    contracts = Contracts(node.chain)
    asked = [(it, _reads(contracts, wallet, it)) for it in holdings.values()]
    readings = await read_all(node, [read for _, reads in asked for read in reads])
    asked = [(it, reads) for it, reads in asked if readings[reads[0]] >= LOT]
    markets = await markets_of(node, (it.condition for it, _ in asked if _is_bare(it)))
    held = []
    for found, (balance, *result) in asked:
        market = markets.get(found.condition) if _is_bare(found) else None
        holding = _completed(found, market) if market else found
        held.append(Position(holding, readings[balance], _payout(holding, readings, result)))
    held.sort(key=lambda it: (it.status != "redeemable", -(it.value or 0)))
    return Positions(held, unreadable)


def total(figures: Iterable[int | None]) -> int | None:
    parts = list(figures)
    return None if None in parts else sum(filter(None, parts))


async def _traded(context: Context, owner: str, wallet: str) -> set[MarketRef]:
    plans = await context.plans.look(
        lambda store: [*store.in_flight(owner), *store.signed(owner, MOST_PLANS)]
    )
    intents = (plan.intent for plan in plans)
    return {
        it.market
        for it in intents
        if isinstance(it, OrderIntent | OutcomeIntent) and it.wallet == wallet
    }


def _unlisted(market: MarketRef) -> list[Holding]:
    return [
        Holding(
            token_id=outcome.token_id,
            condition_id=market.condition_id,
            outcome_index=index,
            current_size=0,
            title=market.question,
            slug=market.slug,
            outcome=outcome.name,
        )
        for index, outcome in enumerate(market.outcomes)
    ]


def _is_bare(holding: Holding) -> bool:
    return holding.outcome_index is None or not holding.current_size


def _completed(holding: Holding, market: Market) -> Holding:
    """With what Gamma knows of its outcome, which is found by the token's id."""
    ids, prices = market.token_ids or [], market.outcome_prices or []
    if holding.token_id not in ids or not len(ids) == len(market.outcomes) == 2:
        return holding
    index = ids.index(holding.token_id)
    return holding.model_copy(
        update={
            "outcome_index": index,
            "outcome": market.outcomes[index],
            "title": market.question,
            "slug": market.handle,
            "event_slug": market.event_slug,
            "current_price": min(prices[index], ONE) if len(prices) == 2 else holding.current_price,
            "redeemable": holding.redeemable or resolution_of(market) == "resolved",
        }
    )


def _reads(contracts: Contracts, wallet: str, holding: Holding) -> list[Read]:
    token_id, condition = int(holding.token_id), to_bytes(holding.condition)
    ledger = contracts["position_manager" if holding.is_v2 else "ctf"]
    balance = Read(ledger, BALANCE_OF_ID, (wallet, token_id))
    if holding.is_v2:
        return [balance, Read(ledger, abi.GET_PAYOUT, (token_id, ONE))]
    numerators = [Read(ledger, abi.PAYOUT_NUMERATORS, (condition, outcome)) for outcome in (0, 1)]
    return [balance, Read(ledger, abi.PAYOUT_DENOMINATOR, (condition,)), *numerators]


def _payout(holding: Holding, readings: Readings, result: list[Read]) -> int | None:
    if holding.is_v2:
        # While unresolved it may revert or answer 0, so a 0 alone does not show a loss.
        payout: int | None = readings.get(result[0])
        return payout if payout or holding.redeemable else None
    denominator, *numerators = result
    if holding.outcome_index is None or not (whole := readings[denominator]):
        return None
    return int(readings[numerators[holding.outcome_index]] * ONE // whole)
