"""The console's earnings, their charts, and the statement to download."""

from decimal import Decimal

from planner.chains.rpc.failover import NodeError
from planner.context import Context
from planner.products.earnings.account import Accounts, read_accounts
from planner.products.earnings.causes import without_cause
from planner.products.earnings.layouts import Layout, as_csv
from planner.products.earnings.report import Point, earnings, over_time
from planner.products.earnings.results import PositionEarnings
from planner.products.earnings.statement import statement
from planner.products.vaults.reads.scan import dollars as in_dollars
from planner.text import timestamp
from planner.toolkit.common import Gap
from planner.toolkit.console_words import amount_words, chain_name, dollars, gap_words, short
from webapp.console_holdings import why_no_vaults
from webapp.view_models import Json

CHART_STEPS = 30
# The page asks by itself, and should not keep a public node busy.
SEARCH_SECONDS = 4
MINUS = "\N{MINUS SIGN}"
# Each line's label, its figure, the way that it counts, and whether it shows when it is nothing.
EARNED = (
    ("Growth in the vaults", "yield_usd", 1, True),
    ("Rewards claimed", "rewards_usd", 1, True),
    ("Cost of entering and leaving", "fees_usd", -1, False),
    ("Network fees", "gas_usd", -1, True),
)
MOVED = (
    ("Put in", "money_in_usd", 1, True),
    ("Taken out", "money_out_usd", -1, True),
    EARNED[0],
    EARNED[2],
    ("Change in coin prices", "price_change_usd", 1, False),
    ("Not accounted for", "unexplained_usd", 1, False),
)


async def earned(context: Context, since: str) -> Json:
    if not (owner := await context.any_owner()):
        return {"linked": False}
    if why := why_no_vaults(context, owner):
        return {"linked": True, "no_vaults": why}
    accounts = await _accounts(context, owner, since, SEARCH_SECONDS)
    found = await earnings(accounts)
    points, total = await over_time(accounts, CHART_STEPS), found.total.model_dump()

    def lines(table: tuple[tuple[str, str, int, bool], ...]) -> list[tuple[str, str]]:
        return [
            (label, _signed(total[name], sign))
            for label, name, sign, always in table
            if always or total[name] != "0"
        ]

    whole = total["earned_usd"] is not None
    return {
        "linked": True,
        "earned": _signed(total["earned_usd"] if whole else total["known_earned_usd"]),
        "whole": whole,
        "earned_lines": lines(EARNED),
        "value_lines": [
            ("Value at the start", dollars(total["opening_usd"]) or "Unknown"),
            *lines(MOVED),
            ("Value at the end", dollars(total["closing_usd"]) or "Unknown"),
        ],
        "value_chart": _chart(points, "value"),
        "earned_chart": _chart(points, "earned"),
        "positions": [_position(context, each) for each in found.positions],
        "sources": [f"{symbol} ({source})" for symbol, source in found.price_sources.items()],
        "gaps": _gaps(context, found.gaps),
    }


async def statement_file(context: Context, since: str, layout: Layout) -> Json:
    found = await statement(await _accounts(context, await context.require_owner(), since, None))
    gaps = _gaps(context, found.gaps)
    name = "-".join(["wetink", "koinly" if layout == "koinly" else "statement", *since.split()])
    return {"name": f"{name}.csv", "text": as_csv(found, layout, gaps), "gaps": gaps}


async def _accounts(context: Context, owner: str, since: str, seconds: float | None) -> Accounts:
    try:
        with context.acting_for(owner):
            return await read_accounts(context, since, None, seconds)
    except NodeError as error:
        raise NodeError(error.code, "No network could be reached.", error.hint) from error


def _gaps(context: Context, gaps: list[Gap]) -> list[str]:
    return list(dict.fromkeys(map(without_cause, gap_words(context, gaps))))


def _position(context: Context, row: PositionEarnings) -> Json:
    growth = f"{'Fell' if row.gain[0] == '-' else 'Grew'} by {short(row.gain.lstrip('-'))}"
    rewards = [f"{amount_words(each)} in rewards" for each in row.rewards]
    return {
        "name": f"{row.symbol} on {chain_name(context, row.chain_id)}",
        "earned": _signed(row.earned_usd),
        "detail": [f"{growth} {row.asset}", *rewards],
    }


def _chart(points: list[Point], figure: str) -> list[Json]:
    """Nothing if a point has no dollar figure, since a line would pass over it."""
    if any(getattr(each, figure) is None for each in points):
        return []
    words = _signed if figure == "earned" else dollars
    sums = [(each.at, in_dollars(getattr(each, figure))) for each in points]
    return [{"date": timestamp(at), "value": usd, "words": words(usd)} for at, usd in sums]


def _signed(usd: str | None, sign: int = 1) -> str:
    if usd is None:
        return "Unknown"
    value = sign * Decimal(usd)
    return f"{'+' if value > 0 else MINUS if value else ''}{dollars(str(abs(value)))}"
