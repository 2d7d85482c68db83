"""Judging an exit or a price alert, on a fresh reading of the book and the chain."""

import asyncio
from dataclasses import dataclass

from planner.chains.evm.rpc.node import Node
from planner.context import Context
from planner.core.watch import Watch
from planner.errors import WetinkError, or_error
from planner.inputs.amounts import Portion, parse_amount
from planner.products.watches.interface import Verdict
from planner.text import money
from planner.venues.polymarket.access import polymarket
from planner.venues.polymarket.account import read_trading_account
from planner.venues.polymarket.api.gamma import Market, find_market
from planner.venues.polymarket.build.amounts import LOT
from planner.venues.polymarket.build.book import Book, read_book
from planner.venues.polymarket.build.ordering import price_words
from planner.venues.polymarket.contracts import Contracts
from planner.venues.polymarket.markets import ONE
from planner.venues.polymarket.prepare_orders import as_shares
from planner.venues.polymarket.watches.subjects import Stake, Subject, read_stake

STOP_LOSS, TAKE_PROFIT = EXITS = "stop_loss", "take_profit"
# An alert is news again only once the price has been this far back.
RETREAT = 2 * ONE // 100
# A book that empties and fills by turns is not news each time.
QUIET_SECONDS = 60 * 60


@dataclass(frozen=True)
class Quote:
    bid: int | None = None
    ask: int | None = None

    @classmethod
    def of(cls, book: Book | None) -> "Quote":
        return cls(book.best("sell"), book.best("buy")) if book else cls()


class PriceRule(Subject):
    condition: str
    level: int
    # The trading wallet whose shares an exit sells.
    wallet: str | None = None

    @property
    def is_exit(self) -> bool:
        return self.condition in EXITS

    @property
    def is_stop(self) -> bool:
        return self.condition == STOP_LOSS

    @property
    def name(self) -> str:
        return self.condition.replace("_", "-") if self.is_exit else "price alert"

    def past(self, price: int) -> int:
        rises = self.condition in (TAKE_PROFIT, "price_above")
        return price - self.level if rises else self.level - price

    def is_met(self, price: int) -> bool:
        return self.past(price) >= 0

    def price(self, quote: Quote) -> int | None:
        """An exit goes by what a sale would get. An alert goes by the middle of the book, or by
        its only side if that alone shows the level to be passed."""
        if self.is_exit:
            return quote.bid
        if quote.bid and quote.ask:
            return (quote.bid + quote.ask) // 2
        bound = quote.bid if self.condition == "price_above" else quote.ask
        return bound if bound and self.is_met(bound) else None

    def would_change(self, watch: Watch, quote: Quote) -> bool:
        """Whether a quote is a reason to take a fresh reading."""
        if (price := self.price(quote)) is None:
            return self.is_stop and watch.memory.get("told") != "no_buyers"
        if watch.memory.get("met"):
            return self.past(price) <= -RETREAT
        return self.is_met(price)


async def read_resting(context: Context, node: Node, owner: str, rule: PriceRule) -> int | None:
    """The shares that open sales may still take. None if that cannot be read."""
    credential_store = polymarket(context)[0].credential_store(node, owner)
    account = await or_error(read_trading_account(credential_store, rule.wallet or ""))
    if isinstance(account, WetinkError) or account.problem:
        return None
    return account.committed(Contracts(node.chain).shares(rule.market, rule.outcome))


async def judge(context: Context, node: Node, watch: Watch, rule: PriceRule) -> Verdict:
    """Only the book must be readable: a fall is news though the catalogue or the node is down."""
    book, market, stake = await asyncio.gather(
        or_error(read_book(node, rule.token_id)),
        or_error(find_market(node, rule.market.id)),
        or_error(_stake(node, rule)),
    )
    known = stake if isinstance(stake, Stake) else None
    held = known.shares[rule.outcome] if known else None
    if ending := _ending(rule, market if isinstance(market, Market) else None, known):
        return Verdict(news=ending, drafts=False, ends=True)
    if isinstance(book, WetinkError):
        raise book
    if book is None and isinstance(market, WetinkError):
        raise market
    price = rule.price(Quote.of(book))
    if not rule.is_exit:
        return _alert(watch, rule, price)

    if book is None or price is None:
        news = f"Nobody is buying {rule.words} now, so your shares cannot be sold at any price."
        return _held_up(watch, rule, "no_buyers", news) if rule.is_stop else Verdict()
    if not rule.is_met(price):
        is_quiet = context.plans.now() - (watch.fired_at or 0) >= QUIET_SECONDS
        return Verdict(memory={} if is_quiet else None)
    reached = (
        f"Your {rule.name} at {money(rule.level)} is reached: buyers offer {money(price)} for "
        f"{rule.words}."
    )
    if isinstance(market, Market) and not market.is_trading:
        return _held_up(watch, rule, "paused", f"{reached} The market is not taking orders now.")
    resting = await read_resting(context, node, watch.owner, rule) or 0
    if held is not None and held - resting < LOT:
        cause = "All your shares are in a sale that rests on the book: cancel that to sell them."
        return _held_up(watch, rule, "resting", f"{reached} {cause}")
    sentences = [reached, watch.terms.caveat]
    if resting:
        sentences.append(
            f"{price_words(resting)} of your shares are in a sale that rests on the book, and "
            "cannot be sold until you cancel that."
        )
    if watch.request is None:
        sentences.append("This watch drafts nothing, so the sale is for you to make.")
    sentences.append("The watch has ended.")
    # A take-profit is a limit sale at today's bid, unless there are too few shares for one.
    can_rest = held is None or _to_sell(node, watch, held - resting) >= book.least_shares
    arguments = {"price": price_words(price)} if can_rest else {}
    news = " ".join(filter(None, sentences))
    return Verdict(news=news, arguments=arguments, urgent=rule.is_stop, ends=True)


def _to_sell(node: Node, watch: Watch, free: int) -> int:
    typed = watch.request.arguments["shares"] if watch.request else "max"
    size = parse_amount(typed, as_shares(Contracts(node.chain).pusd))
    return size.of(free) if isinstance(size, Portion) else size


async def _stake(node: Node, rule: PriceRule) -> Stake | None:
    return await read_stake(node, rule.market, rule.wallet) if rule.wallet else None


def _ending(rule: PriceRule, market: Market | None, stake: Stake | None) -> str | None:
    ended = f"Your {rule.name} on {rule.words} has ended:"
    if stake and stake.shares[rule.outcome] < LOT:
        return f"{ended} your trading wallet no longer holds those shares."
    if stake and stake.payouts:
        pays = stake.shares[rule.outcome] * stake.payouts[rule.outcome] // ONE
        worth = f"can be redeemed for {money(pays)}" if pays else "pay nothing"
        return f"{ended} the market has resolved. This watch sold nothing, and your shares {worth}."
    if market and market.closed:
        unsold = " This watch sold nothing, and your shares wait for the result." * rule.is_exit
        return f"{ended} the market has closed.{unsold}"
    return None


def _held_up(watch: Watch, rule: PriceRule, cause: str, news: str) -> Verdict:
    """Told once. The watch stays on, to draft its sale as soon as there can be one."""
    if watch.memory.get("told") == cause:
        return Verdict()
    news = f"{news} No sale is drafted, and your {rule.name} stays on."
    return Verdict(memory={"told": cause}, news=news, drafts=False)


def _alert(watch: Watch, rule: PriceRule, price: int | None) -> Verdict:
    if price is None:
        return Verdict(problem="It has no price, since it lacks buyers or sellers.")
    if watch.memory.get("met"):
        return Verdict(memory={"met": rule.past(price) > -RETREAT})
    if not rule.is_met(price):
        return Verdict()
    way = "over" if rule.condition == "price_above" else "under"
    news = f"The price of {rule.words} is {money(price)}, at or {way} your {money(rule.level)}."
    return Verdict(memory={"met": True}, news=news)
