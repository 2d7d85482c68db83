"""The checks that an order must pass before it meets the book."""

from decimal import Decimal

from sandbox.node import RpcError
from sandbox.polymarket.markets import Market, text, units, whole
from sandbox.polymarket.records import ORDER_ABI, Credentials, Order, Posting, SignedOrder
from sandbox.polymarket.state import State
from sandbox.polymarket.wire import ApiError

SAFE, DEPOSIT_WALLET = 2, 3
CENT = units("0.01")
LEAST_MARKETABLE_BUY = units(1)
LEAST_LIFETIME_SECONDS = 180
AMOUNT_DECIMALS = {"0.1": 3, "0.01": 4, "0.005": 5, "0.001": 5, "0.0025": 6, "0.0001": 6}


def admit(state: State, caller: Credentials, posting: Posting) -> Order:
    signed = posting.order
    if posting.owner != caller.key:
        raise _invalid("the order owner has to be the owner of the API KEY")
    market, outcome = state.outcome_of(signed.token_id)
    if market.payouts:
        raise _invalid(f"the orderbook {signed.token_id} does not exist")
    _check_signer(state, caller, signed)
    order_id = _verified_id(state, market, signed)
    if order_id in state.orders:
        raise _invalid(f"order {order_id} is invalid. Duplicated.")
    now = state.chain.now()
    _check_lifetime(posting, now)
    return Order(order_id, caller.key, posting, market, outcome, _price(market, posting), now)


def check_size(order: Order, *, marketable: bool) -> None:
    signed, least = order.signed, order.market.min_size
    if marketable and order.posting.post_only:
        raise _invalid("invalid post-only order: order crosses book")
    if marketable and signed.buys and signed.cash < LEAST_MARKETABLE_BUY:
        cash = text(whole(signed.cash))
        raise _invalid(f"invalid amount for a marketable BUY order (${cash}), min size: $1")
    if order.posting.rests and signed.shares < units(least):
        size = text(whole(signed.shares))
        raise _invalid(
            f"order {order.id} is invalid. Size ({size}) lower than the minimum: {least}"
        )


def check_funds(state: State, order: Order, fee: int) -> None:
    contracts, signed, market = state.contracts, order.signed, order.market
    rivals = [
        other
        for other in state.orders.values()
        if (other.status, other.signed.maker, other.signed.side)
        == ("LIVE", signed.maker, signed.side)
    ]
    spenders = [state.at.exchange_of(market)]
    if market.neg_risk and market.version == "v1" and signed.buys:
        spenders.append(state.at.old_neg_risk_adapter)
    if signed.buys:
        needed = signed.cash + fee
        reserved = sum(int(other.unmatched * other.price) for other in rivals)
        balance = state.chain.balance(state.at.pusd, signed.maker)
    else:
        needed = signed.shares
        reserved = sum(o.unmatched for o in rivals if o.signed.token_id == signed.token_id)
        balance = contracts.shares(signed.maker, market, order.outcome)
    limits = {"balance": balance} | {
        f"allowance to {spender}": contracts.allowance(
            signed.maker, spender, None if signed.buys else market
        )
        for spender in spenders
    }
    for name, limit in limits.items():
        if limit < needed + reserved:
            sums = f"{name}: {limit}, sum of active orders: {reserved}, order amount: {needed}"
            raise _invalid(f"not enough balance / allowance: {sums}")


def _check_signer(state: State, caller: Credentials, signed: SignedOrder) -> None:
    if signed.signature_type not in (SAFE, DEPOSIT_WALLET):
        raise _invalid("maker address not allowed")
    signer = signed.signer
    if signed.signature_type == DEPOSIT_WALLET:
        try:
            signer = state.contracts.owner_of(signer) if state.contracts.has_code(signer) else ""
        except RpcError:
            signer = ""
    if signer != caller.address:
        raise _invalid("the order signer address has to be the address of the API KEY")


def _verified_id(state: State, market: Market, signed: SignedOrder) -> str:
    exchange, signature = state.at.exchange_of(market), f"validate({ORDER_ABI},bytes)"
    try:
        digest: bytes = state.chain.call(
            exchange, signature, *signed.arguments(), returns="bytes32"
        )
    except RpcError as error:
        raise _invalid("invalid signature") from error
    return "0x" + digest.hex()


def _check_lifetime(posting: Posting, now: int) -> None:
    expiration = int(posting.order.expiration)
    if posting.order_type != "GTD" and expiration:
        raise _invalid("invalid expiration value: only a GTD order may have one")
    if posting.order_type == "GTD" and expiration < now + LEAST_LIFETIME_SECONDS:
        raise _invalid(f"invalid expiration value: must be {LEAST_LIFETIME_SECONDS} s ahead")
    if posting.post_only and not posting.rests:
        raise _invalid("invalid post-only order: only GTC and GTD orders may be post-only")


def _price(market: Market, posting: Posting) -> Decimal:
    """The tick that the amounts stand for, if they were rounded as the official client does."""
    shares, cash, tick = posting.order.shares, posting.order.cash, market.tick
    if not shares or not cash:
        raise _invalid("invalid amounts, maker and taker amount must be higher than 0")
    exact = Decimal(cash) / shares
    price = round(exact / tick) * tick
    if not tick <= price <= 1 - tick:
        raise _invalid(f"invalid price ({exact:.6f}), min: {tick} - max: {1 - tick}")
    if posting.spends_cash:
        decimals = AMOUNT_DECIMALS[text(tick)]
        step = 10 ** (6 - decimals)
        if cash % CENT or shares % step:
            accuracy = f"2 decimals, taker amount a max of {decimals} decimals"
            raise _invalid(f"invalid amounts, a market buy's maker amount has a max of {accuracy}")
        on_tick = abs(cash / price - shares) < step
    else:
        if shares % CENT:
            raise _invalid("invalid amounts, the size supports a max accuracy of 2 decimals")
        on_tick = shares * price == cash
    if not on_tick:
        raise _invalid(f"invalid price ({exact:.6f}), breaks minimum tick size rule: {tick}")
    return price


def _invalid(message: str) -> ApiError:
    return ApiError(400, message)
