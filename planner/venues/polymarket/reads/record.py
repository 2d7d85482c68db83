"""A trader's record. Nobody has to redeem a loser, so closed positions alone would flatter."""

from collections import defaultdict
from dataclasses import dataclass

from planner.text import timestamp
from planner.venues.polymarket.api.data import LAST_TIMESTAMP
from planner.venues.polymarket.api.traders import Bet, Bets
from planner.venues.polymarket.build.amounts import LOT
from planner.venues.polymarket.markets import ONE
from planner.venues.polymarket.results.reads import figure, percentage
from planner.venues.polymarket.results.sections import Sample
from planner.venues.polymarket.results.traders import TrackRecord

# Fewer finished markets than this say nothing.
LEAST_MARKETS = 5
NOTE = (
    "Each finished market counts once, after fees, redeemed or not. Wins must outnumber what the "
    "mean entry price implies: winning 90% at 0.95 loses money. Past profit may be luck."
)


@dataclass(frozen=True)
class Record:
    # Each market's positions.
    finished: list[list[Bet]]
    unfinished: list[list[Bet]]
    since: int | None
    cut: bool

    @property
    def profits(self) -> list[int]:
        return [_profit(market) for market in self.finished]

    @property
    def profit(self) -> int:
        return sum(self.profits)

    @property
    def without_best(self) -> int:
        return self.profit - max(self.profits, default=0)

    @property
    def won(self) -> int:
        return sum(it > 0 for it in self.profits)

    @property
    def open_profit(self) -> int:
        return sum(map(_profit, self.unfinished))

    @property
    def sample(self) -> Sample:
        return Sample(size=len(self.finished), cut=self.cut)

    @property
    def is_good(self) -> bool:
        return len(self.finished) >= LEAST_MARKETS and self.without_best > 0

    def result(self) -> TrackRecord:
        bets = [it for market in self.finished for it in market]
        shares = sum(it.total_size for it in bets)
        staked = sum(it.total_size * it.avg_price for it in bets)
        lost = [market for market in self.finished if _profit(market) < 0]
        return TrackRecord(
            sample=self.sample,
            entered_since=timestamp(self.since) if self.since else None,
            events=len({it.event_slug or it.condition for it in bets}),
            won=self.won,
            lost=len(lost),
            unredeemed_losers=sum(
                any(it.redeemable and it.current_size for it in market) for market in lost
            ),
            win_percent=percentage(self.won, len(self.finished)),
            mean_entry_price=figure(staked // shares) if shares else None,
            staked_usd=figure(staked // ONE),
            profit_usd=figure(self.profit),
            profit_without_best_usd=figure(self.without_best) if bets else None,
            note=NOTE,
        )


def record_of(bets: Bets, since: int | None = None) -> Record:
    """With `since`, only of the markets that were first entered from then on."""
    lists = (bets.closed, bets.unredeemed, bets.held)
    # A list that was cut reaches less far back. Winners and losers must cover the same time.
    reach = max(
        (
            min((it.last_event_at for it in each.rows if it.last_event_at), default=LAST_TIMESTAMP)
            + 1
            for each in lists[:2]
            if each.cut
        ),
        default=0,
    )
    start = max(since or 0, reach)
    markets = defaultdict(list)
    for bet in every_bet(bets):
        markets[bet.condition].append(bet)
    undated = any(it.first_entry_at is None for market in markets.values() for it in market)
    counted = [
        market
        for market in markets.values()
        if all((it.first_entry_at or 0) >= start for it in market)
    ]
    partial = bets.held.cut or any(it.unreadable for it in lists) or bool(start and undated)
    return Record(
        finished=[market for market in counted if not any(map(is_open, market))],
        unfinished=[market for market in counted if any(map(is_open, market))],
        since=start or None,
        cut=partial or reach > (since or 0),
    )


def every_bet(bets: Bets) -> list[Bet]:
    lists = (bets.closed, bets.held, bets.unredeemed)
    return list({it.token_id: it for each in lists for it in each.rows}.values())


def is_open(bet: Bet) -> bool:
    return bet.current_size >= LOT and not bet.redeemable


def _profit(market: list[Bet]) -> int:
    return sum(it.total_pnl for it in market)
