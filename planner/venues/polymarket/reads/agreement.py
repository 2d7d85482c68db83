"""Outcomes that several traders with a good record have lately bought, and kept."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from planner.context import Context
from planner.venues.polymarket.access import polymarket
from planner.venues.polymarket.api.batches import read_books
from planner.venues.polymarket.api.traders import read_bets
from planner.venues.polymarket.api.trades import Fill, read_trades
from planner.venues.polymarket.build.book import Book
from planner.venues.polymarket.markets import ONE
from planner.venues.polymarket.reads.gaps import Gaps
from planner.venues.polymarket.reads.leaders import category_of, leaders
from planner.venues.polymarket.reads.record import LEAST_MARKETS, Record, record_of
from planner.venues.polymarket.results.reads import figure
from planner.venues.polymarket.results.sections import Sample, fitted
from planner.venues.polymarket.results.traders import Agreement, Buyer, Scan
from planner.venues.polymarket.watchlist import watched

MOST_LEADERS, MOST_FILLS, MOST_OUTCOMES, MOST_BUYERS = 20, 500, 50, 3
LEAST_STAKE = 20 * ONE
METHOD = (
    "Net buys of ${stake} or more in the last {hours} hours by {who}. A trader counts with "
    "{markets} finished markets and a profit without their best, and not where they bought both "
    "outcomes or sold half again, as market makers do. Wallets may share an owner, or hedge."
)


@dataclass(frozen=True)
class _Stake:
    wallet: str
    # One of its buys, which names the outcome.
    fill: Fill
    shares: int
    price: int

    @property
    def cash(self) -> int:
        return self.shares * self.price // ONE


async def scan_agreement(
    context: Context, category: str | None, hours: int, least: int, limit: int, *, watchlist: bool
) -> Scan:
    _, node = polymarket(context)
    gaps, since = Gaps(node.chain.id), context.plans.now() - hours * 3_600
    if watchlist:
        names, cut = {it.address: it.name for it in await watched(context)}, False
    else:
        top = await leaders(node, "month", category_of(category), "profit", MOST_LEADERS)
        names, cut = {it.user_id: it.user_name or None for it in top.rows}, top.cut
    lists = await asyncio.gather(
        *(
            gaps.around("A trader's trades", read_trades(node, it, MOST_FILLS, since))
            for it in names
        )
    )
    read = {wallet: it for wallet, it in zip(names, lists, strict=True) if it}
    gaps.left_out("Trades", sum(it.unreadable for it in read.values()))
    if busy := sum(it.cut for it in read.values()):
        gaps.add(f"Traders whose trades were cut at the newest {MOST_FILLS}: {busy}.")
    outcomes, in_market = defaultdict(list), defaultdict(list)
    for stake in (each for wallet, it in read.items() for each in _stakes(wallet, it.rows)):
        outcomes[stake.fill.token_id].append(stake)
        in_market[stake.fill.condition].append(stake)
    shared = [stakes for stakes in outcomes.values() if len(stakes) >= least]
    wallets = list({it.wallet for stakes in shared for it in stakes})
    bets = await asyncio.gather(
        *(gaps.around("A trader's record", read_bets(node, it)) for it in wallets)
    )
    records = {wallet: record_of(it) for wallet, it in zip(wallets, bets, strict=True) if it}
    good = {wallet: it for wallet, it in records.items() if it.is_good}
    groups = [[it for it in stakes if it.wallet in good] for stakes in shared]
    groups = [stakes for stakes in groups if len(stakes) >= least]
    groups.sort(key=lambda stakes: (-len(stakes), -sum(it.cash for it in stakes)))
    tokens = [stakes[0].fill.token_id for stakes in groups[:MOST_OUTCOMES]]
    books = await gaps.around("Today's prices", read_books(node, tokens))
    rows = [
        _row(stakes, in_market[stakes[0].fill.condition], books or {}, names, good)
        for stakes, token in zip(groups, tokens, strict=False)
        # With no book, it can no longer be bought.
        if books is None or token in books
    ]
    who = "the watchlist" if watchlist else "the month's leaders by profit"
    missed = len(read) < len(names) or len(records) < len(wallets) or len(groups) > len(tokens)
    result = Scan(
        agreement=rows[:limit],
        found=len(rows),
        sample=Sample(size=len(read), cut=cut or missed or bool(busy)),
        method=METHOD.format(
            stake=figure(LEAST_STAKE), hours=hours, who=who, markets=LEAST_MARKETS
        ),
        gaps=gaps.listed(),
    )
    return fitted(result, node.chain.id, result.agreement)


def _stakes(wallet: str, fills: list[Fill]) -> Iterator[_Stake]:
    markets = defaultdict(list)
    for fill in fills:
        markets[fill.condition].append(fill)
    for trades in markets.values():
        buys = [it for it in trades if it.side == "buy"]
        if len({it.token_id for it in buys}) != 1:
            continue
        bought = sum(it.size for it in buys)
        sold = sum(it.size for it in trades if it.token_id == buys[0].token_id) - bought
        price = sum(it.size * it.price for it in buys) // bought
        stake = _Stake(wallet, buys[0], bought - sold, price)
        if 2 * sold < bought and stake.cash >= LEAST_STAKE:
            yield stake


def _row(
    stakes: list[_Stake],
    in_market: list[_Stake],
    books: dict[str, Book],
    names: dict[str, str | None],
    records: dict[str, Record],
) -> Agreement:
    fill, shares = stakes[0].fill, sum(it.shares for it in stakes)
    book = books.get(fill.token_id)
    return Agreement(
        market=fill.handle,
        question=fill.title or None,
        outcome=fill.outcome or None,
        traders=len(stakes),
        traders_opposed=sum(it.fill.token_id != fill.token_id for it in in_market),
        their_mean_price=figure(sum(it.shares * it.price for it in stakes) // shares),
        best_ask=figure(book.best("buy")) if book else None,
        largest_buyers=[
            Buyer(
                address=it.wallet,
                name=names[it.wallet],
                net_bought_usd=figure(it.cash),
                finished=records[it.wallet].sample,
                won=records[it.wallet].won,
                profit_usd=figure(records[it.wallet].profit),
            )
            for it in sorted(stakes, key=lambda it: -it.cash)[:MOST_BUYERS]
        ],
    )
