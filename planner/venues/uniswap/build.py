"""From a market and an intent to steps. Pure: preparing and rebuilding both use it."""

from collections.abc import Iterator

from planner.chains.evm.abi.codec import address_topic, to_hex
from planner.chains.evm.approvals import approval_steps
from planner.core.build import Build, Fee, Terms
from planner.core.effects import receiving, spending
from planner.core.step import Effect, LogFilter, Step
from planner.core.warnings import PlanWarning, warning
from planner.policy.receivers import lost_at
from planner.products.swaps.fair_price import Exchange, price_warnings
from planner.products.swaps.intents import SwapIntent
from planner.products.swaps.summary import summarise
from planner.values import Call
from planner.venues.uniswap import abi
from planner.venues.uniswap.describe import describe
from planner.venues.uniswap.paths import encode_path, pool_of
from planner.venues.uniswap.quoting import Market, Quote


def build(market: Market, intent: SwapIntent, terms: Terms) -> Build:
    chain, quote = market.chain, market.best
    if quote is None:
        return Build(summary=summarise(chain, intent), warnings=(_no_quote(market, intent),))
    spend, receipt = _spend(market, intent, quote, terms), _receipt(market, intent, quote, terms)
    calls = _swap(intent, quote, spend, receipt) if quote.path else _wrap(intent, spend, receipt)
    call = Call(
        to=market.at.router,
        data=to_hex(abi.MULTICALL.encode(terms.deadline, list(calls))),
        value=spend.limit if intent.sell.is_native else 0,
    )
    step = Step(
        id="swap",
        chain_id=chain.id,
        call=call,
        title="Swap",
        decoded=describe(call, chain, market.wrapped, intent),
        deadline=terms.deadline,
        effects=(spend, receipt),
    )
    approvals = [] if call.value else approval_steps(chain, intent.owner, spend, market.allowance)
    kept = quote.sold - int(quote.sold * quote.after_fees)
    fee = Fee(name="pool_fee", label="Uniswap's fee (included)", token=intent.sell, amount=kept)
    return Build(
        summary=summarise(chain, intent, step.effects),
        steps=(*approvals, step),
        warnings=tuple(_warnings(market, intent, quote)),
        fees=(fee,) if kept else (),
    )


def _spend(market: Market, intent: SwapIntent, quote: Quote, terms: Terms) -> Effect:
    token, held = intent.sell, market.held
    spend = spending(token, intent.owner, market.at.router, quote.sold, available=held)
    if intent.receive is None:
        return spend
    most = terms.at_most(token, quote.sold, intent.slippage_bps if quote.path else 0)
    limit = min(most, held) if quote.sold <= held else most
    # Some of the call's value comes back, so only the wrapping shows what was paid.
    wraps = token.is_native and quote.path
    witness = _by_router(market, abi.WRAPPED_TOPIC) if wraps else spend.witness
    return spend.model_copy(update={"limit": limit, "witness": witness})


def _receipt(market: Market, intent: SwapIntent, quote: Quote, terms: Terms) -> Effect:
    varies = quote.path and intent.receive is None
    least = terms.at_least(intent.buy, quote.bought, intent.slippage_bps if varies else 0)
    # The router pays out all that it unwraps, so that log shows what the receiver got.
    seen = {"witness": _by_router(market, abi.UNWRAPPED_TOPIC)} if intent.buy.is_native else {}
    return receiving(intent.buy, intent.receiver, quote.bought, least, **seen)


def _by_router(market: Market, topic: str) -> LogFilter:
    topics = (topic, address_topic(market.at.router))
    return LogFilter(emitter=market.wrapped.address, topics=topics)


def _swap(intent: SwapIntent, quote: Quote, spend: Effect, receipt: Effect) -> Iterator[bytes]:
    """It ends by emptying the router: anyone can take what is left there."""
    to = abi.THE_ROUTER if intent.buy.is_native else intent.receiver
    path = encode_path(quote.path, exact_output=intent.receive is not None)
    if intent.receive is None:
        yield abi.EXACT_INPUT.encode((path, to, spend.limit, receipt.limit))
        # A second pool that has all but run out by then takes only part of what the first paid.
        yield from (abi.SWEEP.encode(hop.sell, 0, intent.owner) for hop in quote.path[1:])
    else:
        yield abi.EXACT_OUTPUT.encode((path, to, receipt.limit, spend.limit))
    if intent.buy.is_native:
        yield abi.UNWRAP.encode(receipt.limit, intent.receiver)
    if intent.sell.is_native:
        yield abi.REFUND.encode()


def _wrap(intent: SwapIntent, spend: Effect, receipt: Effect) -> Iterator[bytes]:
    """Through the router, for a deadline and a receiver: WETH9's own functions have neither."""
    if intent.sell.is_native:
        yield abi.WRAP.encode(spend.limit)
        yield abi.SWEEP.encode(intent.buy.address, receipt.limit, intent.receiver)
    else:
        yield abi.PULL.encode(intent.sell.address, spend.limit)
        yield abi.UNWRAP.encode(receipt.limit, intent.receiver)


def _warnings(market: Market, intent: SwapIntent, quote: Quote) -> Iterator[PlanWarning]:
    if intent.receiver in (abi.THE_CALLER, abi.THE_ROUTER):
        yield warning("receiver_unsafe", "halt", lost_at("an address that nobody holds"))
    if intent.receiver in (pool_of(market.at.factory, hop) for hop in quote.path):
        yield warning("receiver_unsafe", "halt", lost_at("a Uniswap pool"))
    # A swap that returns nothing is halted as too small.
    if quote.path and quote.bought:
        trade = Exchange(intent.sell, quote.sold, intent.buy, quote.bought)
        yield from price_warnings(market.chain, market.readings, trade, market.at_spot(quote))


def _no_quote(market: Market, intent: SwapIntent) -> PlanWarning:
    pair = f"{intent.sell.symbol} for {intent.buy.symbol} on {market.chain.name}"
    if market.has_pools:
        message = f"Uniswap's pools hold too little to swap this much {pair}."
        return warning("pool_dry", "halt", message, advice="A smaller amount may work.")
    message = f"Uniswap has no pool that swaps {pair}, directly or through one listed token."
    return warning("no_route", "halt", message)
