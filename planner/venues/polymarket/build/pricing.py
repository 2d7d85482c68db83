"""What an order would give and get from today's book, and the worst price that it signs."""

from dataclasses import dataclass

from planner.core.build import Terms
from planner.core.effects import receiving, spending
from planner.core.step import Effect
from planner.values import BPS, less, more
from planner.venues.polymarket.build.amounts import cash_for, signed_amounts
from planner.venues.polymarket.build.book import Book, FeeRate, Walk, walk
from planner.venues.polymarket.contracts import Contracts
from planner.venues.polymarket.intents import OrderIntent
from planner.venues.polymarket.markets import ONE


@dataclass(frozen=True)
class Pricing:
    contracts: Contracts
    intent: OrderIntent
    book: Book
    fee: FeeRate

    @property
    def buys(self) -> bool:
        return self.intent.action == "buy"

    def taken(self) -> Walk:
        """What fills at once. An order that rests takes only the levels within its limit."""
        intent, tick = self.intent, self.book.tick
        furthest = ONE - tick if self.buys else tick
        limit = intent.price if intent.rests and intent.price else furthest
        levels = [it for it in self.book.facing(intent.action) if self.is_within(it.price, limit)]
        return walk(levels, intent.size, self.fee, in_cash=intent.in_cash)

    def reaching(self, level: int) -> int:
        """The nearest price that takes this level, which an earlier tick may have left behind."""
        tick = self.book.tick
        on_tick = level + -level % tick if self.buys else level - level % tick
        return min(max(on_tick, tick), ONE - tick)

    def is_within(self, price: int, limit: int) -> bool:
        return price <= limit if self.buys else price >= limit

    def expected(self) -> Walk:
        """The whole order: what is left to rest is counted at its limit, with no fee."""
        taken, intent = self.taken(), self.intent
        resting = intent.size - taken.shares if intent.rests else 0
        cash = taken.cash + cash_for(resting, intent.price or 0)
        price = intent.price if intent.rests else taken.price and self.reaching(taken.price)
        return Walk(taken.shares + resting, cash, taken.fee, price, intent.rests or taken.whole)

    def worst_price(self, terms: Terms) -> int:
        """It follows the book to a better price, and never past the one that was agreed."""
        intent, tick, last = self.intent, self.book.tick, self.expected().price
        assert last is not None
        if intent.rests:
            return last
        if intent.price is not None and self.is_within(last, intent.price):
            loosest = intent.price
        else:
            loosest = (more if self.buys else less)(last, intent.slippage_bps)
        step = tick if self.buys else -tick
        for price in reversed(
            range(last, min(max(loosest, tick), ONE - tick) + step // tick, step)
        ):
            if all(map(terms.allows, self.effects(price))):
                return price
        return last

    def amounts(self, price: int) -> tuple[int, int]:
        intent = self.intent
        return signed_amounts(
            intent.action, intent.size, price, self.book.tick, in_cash=intent.in_cash
        )

    def most_fee(self, price: int) -> int:
        """The fee is not signed. It follows from the prices at which the order fills."""
        intent, tick = self.intent, self.book.tick
        if intent.post_only:
            return 0
        if intent.in_cash:
            return self.fee.most_on_cash(intent.size, tick)
        span = (tick, price) if self.buys else (price, price)
        return self.fee.most_on_shares(intent.size, *span)

    def effects(self, price: int) -> tuple[Effect, Effect]:
        intent, expected, pusd = self.intent, self.expected(), self.contracts.pusd
        shares = self.contracts.shares(intent.market, intent.outcome)
        wallet, exchange = intent.wallet, self.contracts.system(intent.market).exchange
        (gives, takes), fee = self.amounts(price), self.most_fee(price)
        last = expected.price or price
        # A sale at a better price can cost a higher fee, and still pays more after it.
        most = f" of up to {pusd.show(fee, up=True)}" if self.buys else ""
        note = f"counting Polymarket's fee{most}" if fee else None
        cash = {"enforced": not fee, "note": note, "ledgers": ()}
        if self.buys:
            paid = min(expected.cash + expected.fee, gives + fee)
            details = {"limit": gives + fee, "worst": gives + fee, "fee": expected.fee, **cash}
            return (
                spending(pusd, wallet, exchange, paid, **details),
                receiving(
                    shares, wallet, max(expected.shares, takes), takes, worst=self.amounts(last)[1]
                ),
            )
        worst = self.amounts(last)[1] - self.most_fee(last)
        got = max(expected.cash - expected.fee, takes - fee)
        return (
            spending(shares, wallet, exchange, gives),
            receiving(pusd, wallet, got, max(0, takes - fee), worst=max(0, worst), **cash),
        )

    def room_bps(self, price: int) -> int:
        """How far a price lies past the last level that is taken. One tick is not counted."""
        if (last := self.taken().price) is None:
            return 0
        return max(0, abs(price - self.reaching(last)) - self.book.tick) * BPS // last

    def impact_bps(self) -> int:
        """How much worse than the best price the part that fills at once is."""
        taken, best = self.taken(), self.book.best(self.intent.action)
        if not taken.shares or best is None:
            return 0
        return abs(taken.cash * ONE // taken.shares - best) * BPS // best
