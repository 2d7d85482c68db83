"""From an account and a book to an order's steps, and what is to be said about it."""

from collections.abc import Iterator

from planner.chains.evm.abi.codec import to_hex
from planner.chains.evm.abi.typed_data import TypedData
from planner.chains.evm.rpc.multicall import Read
from planner.core.build import Build, Fee
from planner.core.step import Effect, SignatureRequest, Step
from planner.core.trade import Trade
from planner.core.warnings import PlanWarning, warning
from planner.text import decimal, money, percent, quoted
from planner.values import MAX_UINT256, Call, Token
from planner.venues.polymarket import abi
from planner.venues.polymarket.account import Account
from planner.venues.polymarket.api.gamma import Market
from planner.venues.polymarket.build import messages
from planner.venues.polymarket.build.amounts import LEAST_CASH, LOT, cash_for, is_on_tick
from planner.venues.polymarket.build.book import Book
from planner.venues.polymarket.build.pricing import Pricing
from planner.venues.polymarket.build.steps import Act, StepBuilder, unlimited
from planner.venues.polymarket.contracts import DECIMALS, Contracts
from planner.venues.polymarket.intents import OrderIntent
from planner.venues.polymarket.markets import ONE
from planner.venues.polymarket.reads.exposure import exposure

WARN_IMPACT_BPS = 300
REVIEW_IMPACT_BPS = 1_000
# As much as `slippage_bps` can ask for.
REVIEW_ROOM_BPS = 500
ORDER_STEP = "order"
RESTS_ON_OPERATOR = (
    "You sign only the price and the size. For the fee, the expiry and any cancellation you rely "
    "on Polymarket: on the chain, the signature never lapses."
)

TO_FUND = (
    "Ask the user where the money should come from. With `chain` for USDC in their wallet, or "
    "`vault`, prepare_order brings it in the same plan."
)


def price_words(price: int) -> str:
    return decimal(price, DECIMALS)


def ask_of(intent: OrderIntent) -> str:
    name, size = intent.market.outcomes[intent.outcome].name, decimal(intent.size, DECIMALS)
    what = f"{size} pUSD of {name}" if intent.in_cash else f"{size} {name} shares"
    return f"{intent.action.capitalize()} {what} in {quoted(intent.market.question, 200)}"


def pause_reads(contracts: Contracts, intent: OrderIntent) -> list[Read]:
    exchange = contracts.system(intent.market).exchange
    return [
        Read(exchange, abi.TRADING_PAUSED),
        Read(exchange, abi.USER_PAUSED_AT, (intent.wallet,)),
    ]


def build_order(builder: StepBuilder, pricing: Pricing, market: Market, salt: int) -> Build:
    account, intent, expected = builder.account, pricing.intent, pricing.expected()
    if halts := [*_paused(account, intent), *_unplaceable(pricing)]:
        return Build(summary=f"{ask_of(intent)}.", warnings=tuple(halts))
    price, pusd = pricing.worst_price(builder.terms), account.contracts.pusd
    spend, receive = effects = pricing.effects(price)
    system, amounts = account.contracts.system(intent.market), pricing.amounts(price)
    order = messages.plain_order(
        intent.chain_id,
        system,
        account.wallet,
        intent.owner,
        token_id=intent.market.outcomes[intent.outcome].token_id,
        side=intent.action,
        amounts=amounts,
        salt=salt,
        milliseconds=builder.now * 1000,
    )
    step = Step(
        id=ORDER_STEP,
        chain_id=intent.chain_id,
        call=Call(to=system.exchange, data="0x"),
        message=SignatureRequest(
            data=messages.to_be_signed(order, account.wallet), reference=to_hex(order.digest)
        ),
        actor=intent.wallet,
        title=intent.action.capitalize(),
        decoded=(_decoded(order, spend.token, receive.token),),
        deadline=builder.terms.deadline,
        effects=effects,
    )
    grants = _grants(builder, intent, spend.limit)
    average = expected.cash * ONE // expected.shares
    fee = Fee(name="taker_fee", label="Polymarket's fee", token=pusd, amount=expected.fee)
    return Build(
        summary=(
            f"{ask_of(intent)} at {money(price)} or better, {_bounds(intent, spend, receive)}. "
            f"{_timing(pricing)}."
        ),
        steps=(
            *([] if account.signed_in else [builder.sign_in()]),
            *builder.approvals(grants),
            step,
        ),
        warnings=(
            *account.shortage(spend.token, spend.limit, TO_FUND * (intent.action == "buy")),
            *_past_the_book(pricing, price),
            *unlimited(grants),
            *_remarks(pricing, price, account.balance(spend.token)),
        ),
        fees=(fee,) if fee.amount else (),
        facts=(
            ("Worst price" if not intent.rests else "Limit price", f"{money(price)} a share"),
            ("Order", _timing(pricing)),
        ),
        trade=Trade(
            notional=amounts[0] if pricing.buys else max(amounts[1], expected.cash),
            worst_price=price,
            expected_price=average,
            room_bps=pricing.room_bps(price),
            least_shares=pricing.book.least_shares,
            spread=pricing.book.spread,
            liquidity=market.liquidity,
            **exposure(account, market),
        ),
    )


def too_small_to_sell(shares: int, least: int) -> list[PlanWarning]:
    if not LOT <= shares < least:
        return []
    message = (
        f"That leaves {price_words(shares)} shares, and an order that rests needs "
        f"{price_words(least)}. They may have to wait for the market to resolve."
    )
    return [warning("remainder_too_small", "info", message)]


def _bounds(intent: OrderIntent, spend: Effect, receive: Effect) -> str:
    """The side that the request has already named is not said again."""
    gets = (
        f"for about {receive.token.show(receive.expected)} "
        f"(at least {receive.token.show(receive.limit)})"
    )
    pays = f"paying at most {spend.token.show(spend.limit, up=True)}"
    if intent.action == "sell":
        return gets
    return f"{gets}, {pays}" if intent.in_cash else pays


def _timing(pricing: Pricing) -> str:
    intent, now = pricing.intent, pricing.taken().shares
    if intent.order_type == "FAK":
        return "Fills now as far as it can"
    if intent.order_type == "FOK":
        return "Fills now in full, or not at all"
    until = f"for {intent.minutes} minutes" if intent.minutes else "until it is filled or cancelled"
    if now == intent.size:
        return "Fills now in full, unless prices move first"
    if now:
        return f"Fills {price_words(now)} shares now, and the rest waits {until}"
    return f"Waits{', and never fills at once,' * intent.post_only} {until}"


def _decoded(order: TypedData, gives: Token, takes: Token) -> str:
    signed = messages.order_fields(order)
    return (
        f"Offer {gives.show(int(signed['makerAmount']), up=True)} of {signed['maker']} for at "
        f"least {takes.show(int(signed['takerAmount']))}, or any part at that rate, on the "
        f"exchange {order.domain['verifyingContract']}. The outcome is token {signed['tokenId']}."
    )


def _grants(builder: StepBuilder, intent: OrderIntent, most: int) -> list[Act]:
    account = builder.account
    system = account.contracts.system(intent.market)
    if intent.action == "sell":
        return builder.operators(system.ledger, system.spenders)
    # The orders that rest draw on the same allowance.
    needed = most + account.committed(account.contracts.pusd)
    amount = MAX_UINT256 if account.wallet.kind == "deposit" else needed
    return [builder.allow(it, amount) for it in system.spenders if account.allowance(it) < needed]


def _paused(account: Account, intent: OrderIntent) -> Iterator[PlanWarning]:
    """No dry run covers an order, and one signed during a pause can still fill after it."""
    everyone, wallet = (account.readings[it] for it in pause_reads(account.contracts, intent))
    if everyone:
        yield warning("trading_paused", "halt", "Polymarket has paused this market's exchange.")
    elif wallet:
        message = (
            "This trading wallet has paused itself on this market's exchange, so no order of its "
            "can fill. Lifting that would also revive its earlier signed orders."
        )
        yield warning("trading_paused", "halt", message)


def _unplaceable(pricing: Pricing) -> Iterator[PlanWarning]:
    intent, book, taken = pricing.intent, pricing.book, pricing.taken()
    if intent.price is not None and not is_on_tick(intent.price, book.tick):
        yield _off_tick(intent.price, book)
    elif not pricing.expected().whole:
        held = f"{price_words(taken.shares)} shares, for {price_words(taken.cash)} pUSD"
        message = (
            f"The book holds only {held}. A smaller order would fill, and a limit order can wait."
            if taken.shares
            else f"Nobody is {'selling' if pricing.buys else 'buying'} this outcome now. "
            "A limit order can wait."
        )
        yield warning("book_too_thin", "halt", message)
    elif intent.post_only and taken.shares:
        message = (
            f"This order may only wait, and it would trade at once, at {money(taken.price or 0)}."
        )
        yield warning("order_would_take", "halt", message)
    elif intent.rests and intent.size < book.least_shares:
        message = f"An order that rests needs at least {price_words(book.least_shares)} shares."
        yield warning("amount_too_small", "halt", message)
    elif pricing.buys and taken.price is not None:
        cash = intent.size if intent.in_cash else cash_for(intent.size, intent.price or 0)
        if cash < LEAST_CASH:
            message = "A buy that fills at once needs at least 1 pUSD."
            yield warning("amount_too_small", "halt", message)


def _off_tick(price: int, book: Book) -> PlanWarning:
    below = min(max(price - price % book.tick, book.tick), ONE - 2 * book.tick)
    return warning(
        "price_off_tick",
        "halt",
        f"{price_words(price)} is not a price here: they go in steps of {price_words(book.tick)}. "
        f"The nearest are {price_words(below)} and {price_words(below + book.tick)}.",
    )


def _past_the_book(pricing: Pricing, price: int) -> Iterator[PlanWarning]:
    """A limit on the far side of the best price is easily meant as "when it gets there"."""
    best, shares = pricing.book.best(pricing.intent.action), pricing.taken().shares
    if not (pricing.intent.rests and shares and best) or best == price:
        return
    size = f"{'all ' * (shares == pricing.intent.size)}{price_words(shares)} shares"
    if pricing.buys:
        message = (
            f"Sellers ask {money(best)} now, so this buys {size} at once. It does not wait for the "
            f"price to rise to {money(price)}."
        )
    else:
        message = (
            f"Buyers offer {money(best)} now, so this sells {size} at once. It is not a stop-loss: "
            f"it does not wait for the price to fall to {money(price)}."
        )
    yield warning("fills_at_once", "info" if pricing.buys else "review", message)


def _remarks(pricing: Pricing, price: int, held: int) -> Iterator[PlanWarning]:
    if pricing.room_bps(price) > REVIEW_ROOM_BPS:
        message = (
            f"The book trades at {money(pricing.taken().price or 0)}, and this signs for "
            f"{money(price)}. If the book moves, it can fill at that price."
        )
        yield warning("high_slippage", "review", message)
    if (bps := pricing.impact_bps()) > WARN_IMPACT_BPS:
        message = f"The book is thin: this fills {percent(bps)} worse than its best price."
        yield warning("price_impact", "review" if bps > REVIEW_IMPACT_BPS else "warn", message)
    if not pricing.buys:
        yield from too_small_to_sell(held - pricing.intent.size, pricing.book.least_shares)
    yield warning("rests_on_operator", "info", RESTS_ON_OPERATOR)
