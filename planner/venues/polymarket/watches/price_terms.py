"""From an exit or a price alert as it was typed to its terms."""

from planner.context import Context
from planner.core.watch import Terms
from planner.errors import WetinkError
from planner.inputs.amounts import parse_amount
from planner.products.watches.interface import Asked, Proposal, ToolCall
from planner.text import money, quoted
from planner.toolkit.common import NextAction
from planner.venues.polymarket.api.gamma import Market, find_outcome
from planner.venues.polymarket.build.amounts import LOT, is_on_tick
from planner.venues.polymarket.build.book import Book, read_book
from planner.venues.polymarket.build.ordering import price_words
from planner.venues.polymarket.contracts import Contracts
from planner.venues.polymarket.parse import parse_price
from planner.venues.polymarket.prepare_orders import as_shares
from planner.venues.polymarket.wallets import find_wallet
from planner.venues.polymarket.watches.price_rules import (
    EXITS,
    STOP_LOSS,
    TAKE_PROFIT,
    PriceRule,
    Quote,
    read_resting,
)
from planner.venues.polymarket.watches.subjects import (
    SPELLING,
    Subject,
    find_target,
    read_stake,
    venue_node,
)

WORDS = {
    STOP_LOSS: "when buyers offer {level} or less for {what} (a stop-loss)",
    TAKE_PROFIT: "when buyers offer {level} or more for {what} (a take-profit)",
    "price_above": "when the price of {what} is {level} or more",
    "price_below": "when the price of {what} is {level} or less",
}
CAVEATS = {
    STOP_LOSS: (
        "Nothing sells until you sign. The price can jump past your stop, so you may get much less."
    ),
    TAKE_PROFIT: "Nothing sells until you sign, and the price may have fallen back by then.",
}
TO_REST = (
    "If the user prefers: a limit sale signed now rests on the book, and sells with nobody there. "
    "Shares that rest cannot also be sold by a stop-loss until that order is cancelled."
)


async def propose(context: Context, asked: Asked) -> Proposal:
    asked.takes("chain", "target", "level")
    node, is_exit = venue_node(context, asked), asked.condition in EXITS
    if asked.level is None:
        hint = f'For {asked.condition} it is the price of one share, as in "0.40" or "40c".'
        raise WetinkError("invalid_argument", "A level is needed.", hint)
    if is_exit and "%" in str(asked.level):
        message = f"{quoted(asked.level)} could be a price, or a change from the price now."
        hint = 'Give the price of one share, as in "0.40". get_market shows what it is now.'
        raise WetinkError("invalid_price", message, hint)
    level = parse_price(asked.level)
    found, typed = await find_target(node, asked)
    if found.closed:
        hint = "market_resolved tells when its result is in."
        raise WetinkError("market_closed", "That market has closed, so it has no price.", hint)
    market, wallet, held = found.ref(), None, [0, 0]
    if is_exit:
        wallet = (await find_wallet(node, asked.owner)).address
        held = (await read_stake(node, market, wallet)).shares
    outcome = find_outcome(market, typed) if typed else _only_held(found, held, is_exit=is_exit)
    if is_exit and held[outcome] < LOT:
        message = f"The trading wallet holds no {market.outcomes[outcome].name} shares there."
        hint = "Set it once they are bought. price_above and price_below need no shares."
        raise WetinkError("no_position", message, hint)

    rule = PriceRule(
        market=market, outcome=outcome, condition=asked.condition, level=level, wallet=wallet
    )
    terms = Terms(
        condition=asked.condition,
        chain_id=node.chain.id,
        target=rule.token_id,
        level=price_words(level),
        words=WORDS[asked.condition].format(level=money(level), what=rule.words),
        fills=("price",) if asked.condition == TAKE_PROFIT else (),
        caveat=CAVEATS.get(asked.condition),
        subject=rule.model_dump(mode="json"),
    )
    book = await read_book(node, rule.token_id)
    remark = _standing(rule, Quote.of(book))
    if not is_exit:
        return Proposal(terms, remark=remark)
    if resting := await read_resting(context, node, asked.owner, rule):
        remark += (
            f" {price_words(resting)} of the shares are in a sale that rests on the book, and "
            "this cannot sell those until that is cancelled."
        )
    choices = ("shares", "slippage_bps") if rule.is_stop else ("shares",)
    sale = asked.adjusting(_sale(found, rule), *choices)
    # A take-profit's request is not tried, since its price is known only when it fires.
    parse_amount(sale.arguments["shares"], as_shares(Contracts(node.chain).pusd))
    can_rest = not rule.is_stop and context.settings.mode == "write"
    return Proposal(terms, sale, remark, _limit_sale(rule, sale, book) if can_rest else None)


def _only_held(market: Market, held: list[int], *, is_exit: bool) -> int:
    outcomes = [index for index, shares in enumerate(held) if shares >= LOT]
    if len(outcomes) == 1 or (is_exit and not outcomes):
        return next(iter(outcomes), 0)
    choices = " or ".join(quoted(f"{market.handle} {name}", 240) for name in market.outcomes)
    raise WetinkError("unknown_outcome", f"The target must say which outcome: {choices}.", SPELLING)


def _sale(market: Market, subject: Subject) -> ToolCall:
    # A slug of digits alone would be taken for an id.
    handle = market.id if market.handle.isdecimal() else market.handle
    outcome = market.outcomes[subject.outcome]
    arguments = {"market": handle, "outcome": outcome, "side": "sell", "shares": "max"}
    return ToolCall("prepare_order", arguments)


def _standing(rule: PriceRule, quote: Quote) -> str:
    if (price := rule.price(quote)) is None:
        return "Nobody is buying it now." if rule.is_exit else "It has no price now."
    said = f"{'Buyers offer' if rule.is_exit else 'The price is'} {money(price)} now"
    return f"{said}, so it fires at once." if rule.is_met(price) else f"{said}."


def _limit_sale(rule: PriceRule, sale: ToolCall, book: Book | None) -> NextAction | None:
    if book is None or rule.level <= (book.best("sell") or 0):
        return None
    if not is_on_tick(price := rule.level + -rule.level % book.tick, book.tick):
        return None
    arguments = {name: str(it) for name, it in sale.arguments.items()} | {
        "price": price_words(price)
    }
    return NextAction(tool=sale.tool, arguments=arguments, why=TO_REST)
