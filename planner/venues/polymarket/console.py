"""What the console shows of Polymarket. Of the credentials, only whether there are any."""

from decimal import Decimal

from planner.context import Context
from planner.errors import WetinkError
from planner.toolkit.common import Amount
from planner.toolkit.console_words import amount_words, dollars, short
from planner.venues.polymarket.access import polymarket
from planner.venues.polymarket.api.credentials import CredentialStore
from planner.venues.polymarket.console_lists import charts, lists
from planner.venues.polymarket.console_words import share_price, signed, trend
from planner.venues.polymarket.reads.portfolio import read_account
from planner.venues.polymarket.results.reads import MarketAccount, MarketPosition, OpenOrder
from planner.venues.polymarket.settings import RELAYER_KEY

Json = dict[str, object]

MOST_ROWS = 100
WALLET_TITLES = {"deposit": "Trading wallet", "safe": "Trading wallet (a Safe)"}


async def account(context: Context) -> Json:
    submitter, node = polymarket(context)
    if (owner := await context.owner()) is None:
        return {"linked": False} | await lists(context)
    try:
        found = await read_account(context, owner, MOST_ROWS)
    except WetinkError as error:
        # The credentials can still be revoked while the chain is out of reach.
        shown: Json = {"account": None, "gaps": [f"This could not be read. {error.message}"]}
    else:
        charted = await charts(context, found.positions or ())
        shown = {"account": _account(found, charted), "gaps": _gaps(found)}
    credentials = await _credentials(context, submitter.credential_store(node, owner))
    return {"linked": True, "credentials": credentials} | shown | await lists(context)


async def revoke(context: Context) -> Json:
    submitter, node = polymarket(context)
    credential_store = submitter.credential_store(node, await context.require_owner())
    await credential_store.revoke()
    return await _credentials(context, credential_store)


async def _credentials(context: Context, credential_store: CredentialStore) -> Json:
    return {
        "held": await credential_store.get() is not None,
        "relayer_key": context.settings.venue_keys[RELAYER_KEY] is not None,
    }


def _gaps(found: MarketAccount) -> list[str]:
    gaps = [gap.reason for gap in found.gaps]
    if (place := found.geoblock) and place.blocked:
        gaps.insert(0, f"Polymarket restricts trading from {place.country or 'this place'}.")
    return gaps


def _account(found: MarketAccount, charted: list[list[Json] | None]) -> Json:
    wallet, positions, orders = found.trading_wallet, found.positions, found.open_orders
    committed, profit = _words(found.committed_to_buys), signed(found.unrealized_pnl_usd)
    figures = [
        ("Cash", _words(found.cash), orders and committed and f"Open buys commit {committed}"),
        (
            "Positions",
            dollars(found.positions_usd),
            positions and profit and f"{profit} after fees",
        ),
        ("To redeem", dollars(found.redeemable_usd), None),
        ("In your own wallet", _words(found.in_owner_wallet), None),
    ]
    return {
        "wallet": {
            "title": WALLET_TITLES[wallet.kind] + ("" if wallet.deployed else ", not yet created"),
            "address": wallet.address,
            "fault": wallet.fault,
        },
        "figures": [
            {"name": name, "value": value, "detail": detail or None}
            for name, value, detail in figures
        ],
        "can_redeem": any(each.status == "redeemable" for each in positions or ()),
        # An empty list beside an unknown total has left something out, and must not read as none.
        "positions": [_position(*each) for each in zip(positions or (), charted, strict=True)]
        or _if_known(found.positions_usd),
        "orders": [_order(each) for each in orders or ()] or _if_known(found.committed_to_buys),
        "orders_note": found.open_orders_note,
    }


def _if_known(total: object) -> list[Json] | None:
    return None if total is None else []


def _position(position: MarketPosition, chart: list[Json] | None) -> Json:
    shares = f"{short(position.shares)} {position.outcome or 'unnamed'} shares"
    return {
        "question": position.question or position.market,
        "status": position.status,
        "holding": f"{shares} at {share_price(position.price)}" if position.price else shares,
        "cost": _cost(position),
        "value": dollars(position.value_usd),
        "profit": signed(position.unrealized_pnl_usd),
        "trend": trend(position.unrealized_pnl_usd),
        "chart": chart,
        "note": position.note,
    }


def _cost(position: MarketPosition) -> str:
    fees = f" with {dollars(position.fees_usd)} fees" if Decimal(position.fees_usd or 0) else ""
    return f"Cost {dollars(position.cost_usd) or 'unknown'}{fees}"


def _order(order: OpenOrder) -> Json:
    shares = f"{short(order.shares)} {order.outcome} shares"
    return {
        "question": order.question or order.market,
        "terms": f"{order.side.capitalize()} {shares} at {share_price(order.price)}",
        "filled": f"{short(order.filled_shares)} filled",
        "expires_at": order.expires_at,
    }


def _words(amount: Amount | None) -> str | None:
    return amount_words(amount) if amount else None
