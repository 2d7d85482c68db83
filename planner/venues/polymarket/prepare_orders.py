"""From an order as it was typed to a stored plan."""

import asyncio
from dataclasses import dataclass

from planner.context import Context
from planner.core.intent import Intent
from planner.core.plan import Plan
from planner.core.warnings import warning
from planner.errors import WetinkError
from planner.inputs.amounts import Portion, Typed, parse_amount
from planner.lifecycle.prepare import draft_plan, keep_plan
from planner.products.routes.find import slippage_for
from planner.values import Token
from planner.venues.polymarket.access import polymarket
from planner.venues.polymarket.account import read_trading_account
from planner.venues.polymarket.api.gamma import find_market, find_outcome
from planner.venues.polymarket.build.amounts import to_lots
from planner.venues.polymarket.build.book import read_fee
from planner.venues.polymarket.build.ordering import price_words
from planner.venues.polymarket.contracts import Contracts
from planner.venues.polymarket.intents import OrderIntent
from planner.venues.polymarket.markets import ONE, OrderType, Side
from planner.venues.polymarket.parse import parse_choice, parse_price
from planner.venues.polymarket.routes import Place, ramp, route_in, route_out
from planner.venues.polymarket.wallets import find_wallet

SEE_ACCOUNT = "get_market_account shows what the trading wallet holds."
SIDES: dict[str, Side] = {"buy": "buy", "sell": "sell"}
ORDER_TYPES: dict[str, OrderType] = {
    **dict.fromkeys(("limit", "gtc"), "GTC"),
    **dict.fromkeys(("market", "fak", "fill and kill"), "FAK"),
    **dict.fromkeys(("fok", "fill or kill"), "FOK"),
    "gtd": "GTD",
}


@dataclass(frozen=True)
class OrderRequest:
    market: str
    outcome: str
    side: str
    amount: Typed | None = None
    shares: Typed | None = None
    price: Typed | None = None
    order_type: str | None = None
    expires_in_minutes: int | None = None
    post_only: bool = False
    slippage_bps: int | None = None


async def prepare_order(context: Context, request: OrderRequest, place: Place) -> Plan:
    (submitter, node), owner = polymarket(context), await context.require_owner()
    side = parse_choice("side", request.side, SIDES)
    price = None if request.price is None else parse_price(request.price)
    order_type = _order_type(request, side)
    rests, slippage = order_type in ("GTC", "GTD"), slippage_for(context, request.slippage_bps)
    if rests and place.is_named:
        raise WetinkError(
            "invalid_argument",
            "A limit order can wait for days, so it cannot be part of a route.",
            "To rest on the book, move the money with prepare_market_transfer first. To trade at "
            'once, give order_type "market", which makes `price` the worst price.',
        )
    found, wallet = await asyncio.gather(
        find_market(node, request.market), find_wallet(node, owner)
    )
    market, contracts = found.ref(), Contracts(node.chain)
    outcome = find_outcome(market, request.outcome)
    held = contracts.shares(market, outcome)

    intent = OrderIntent(
        action=side,
        venue=submitter.name,
        chain_id=node.chain.id,
        owner=owner,
        receiver=owner,
        wallet=wallet.address,
        market=market,
        outcome=outcome,
        order_type=order_type,
        size=0,
        price=price,
        post_only=request.post_only,
        minutes=request.expires_in_minutes,
        cash=contracts.pusd if place.is_named else None,
        slippage_bps=0 if price else slippage,
    )
    if place.is_named and request.amount is not None:
        legs: list[Intent] = [ramp(context, intent, "fund"), intent]
        plan = await draft_plan(
            context, await route_in(context, place, request.amount, legs, slippage)
        )
        _require_price(plan, intent)
        return await keep_plan(context, plan)

    if request.amount is not None:
        size = parse_amount(request.amount, contracts.pusd)
    else:
        size = parse_amount(request.shares or "0", as_shares(held))
    if isinstance(size, Portion):
        if side == "buy" and request.amount is None:
            raise _refused("A part of a balance is an `amount` when buying, not `shares`.")
        account = await read_trading_account(
            submitter.credential_store(node, owner), wallet.address, market
        )
        spent = held if side == "sell" else contracts.pusd
        if not (free := account.free(spent)):
            message = f"The trading wallet has no {spent.symbol} free to {side}"
            message += " with." if side == "buy" else "."
            raise WetinkError("insufficient_balance", message, SEE_ACCOUNT)
        size = size.of(free)
        if side == "buy":
            # The fee comes on top.
            size = (await read_fee(node, found)).cash_within(size)
        exact = size = to_lots(size)
    else:
        exact, size = size, to_lots(size)
    if rests and request.amount is not None:
        exact = size = to_lots(exact * ONE // (price or ONE))
    if not size:
        message = "That comes to less than 0.01, the smallest step of an order."
        raise WetinkError("amount_too_small", message, SEE_ACCOUNT)

    intent = intent.model_copy(update={"size": size})
    whole: Intent = intent
    if place.is_named:
        whole = await route_out(context, place, [intent, ramp(context, intent, "defund")], slippage)
    plan = await draft_plan(context, whole)
    _require_price(plan, intent)
    if size != exact:
        message = f"Orders go in steps of 0.01, so {price_words(exact)} became {price_words(size)}."
        notes = (*plan.baseline.warnings, warning("size_rounded", "info", message))
        plan.baseline = plan.baseline.model_copy(update={"warnings": notes})
    return await keep_plan(context, plan)


def _order_type(request: OrderRequest, side: Side) -> OrderType:
    priced, dated = request.price is not None, request.expires_in_minutes is not None
    kind = parse_choice(
        "order_type", request.order_type or ("limit" if priced else "market"), ORDER_TYPES
    )
    rests = kind in ("GTC", "GTD")
    if (request.amount is None) == (request.shares is None):
        raise _refused("Give either `amount`, in pUSD, or `shares`.")
    if side == "sell" and request.amount is not None:
        raise _refused("A sale is sized in `shares`.")
    if side == "buy" and not rests and request.shares is not None:
        raise _refused(
            "A market buy is sized as an `amount` of pUSD. For `shares`, use a limit order."
        )
    if rests and not priced:
        raise _refused("A limit order needs a `price`.")
    if not rests and (dated or request.post_only):
        raise _refused("Only a limit order can expire, or be post_only.")
    if kind == "GTD" and not dated:
        raise _refused("A GTD order needs `expires_in_minutes`.")
    if priced and request.slippage_bps is not None:
        raise _refused("Give a `price` or `slippage_bps`: each sets the worst price.")
    return "GTD" if dated else kind


def _require_price(plan: Plan, intent: OrderIntent) -> None:
    """Later the page may offer a worse price for a new yes. Here it would pass as the one asked."""
    trade, asked = plan.baseline.trade, intent.price
    if trade and asked and (needed := trade.worst_price or asked) != asked:
        raise WetinkError(
            "price_unreachable",
            f"The book cannot fill this at {price_words(asked)}: it takes {price_words(needed)}.",
            f"Ask the user. A limit order at {price_words(asked)} would rest until it can fill.",
        )


def as_shares(token: Token) -> Token:
    return token.model_copy(update={"symbol": "shares"})


def _refused(message: str) -> WetinkError:
    return WetinkError(
        "invalid_argument",
        message,
        'Buy now with `amount`; sell now with `shares` ("max" for all); or place a limit order '
        "with `shares` and `price`.",
    )
