"""The console's charts, exit rules, watchlist and paper positions. APIs are read through caches."""

import asyncio
from collections.abc import Sequence

from planner.chains.evm.rpc.node import Node
from planner.context import Context
from planner.core.watch import Watch
from planner.errors import WetinkError
from planner.products.watches.overview import own_watches
from planner.text import money, timestamp
from planner.toolkit.console_words import dollars, short
from planner.venues.polymarket.access import polymarket
from planner.venues.polymarket.api.data import Point, read_history
from planner.venues.polymarket.api.gamma import find_market, find_outcome
from planner.venues.polymarket.console_words import share_price, signed, trend
from planner.venues.polymarket.paper.ledger import Ledger, read_ledger
from planner.venues.polymarket.paper.valuing import PaperPosition, value_all
from planner.venues.polymarket.results.reads import MarketPosition, figure
from planner.venues.polymarket.watches.price_rules import EXITS, PriceRule
from planner.venues.polymarket.watchlist import watched

Json = dict[str, object]

CHARTS_AT_ONCE = 6
# What is not read by then is asked for again at the next refresh.
CHARTS_SECONDS = 4
OFF = "It is not watching the price now. You can resume it under Watches."
HELD_UP = {
    "no_buyers": "Nobody was buying when this was last reported.",
    "paused": "The market was not taking orders when its price was reached.",
    "resting": "Its price was reached while all the shares were in an open order.",
}


async def charts(context: Context, positions: Sequence[MarketPosition]) -> list[list[Json] | None]:
    """For each position, a week of prices. None where that could not be read."""
    (venue, node), room = polymarket(context), asyncio.Semaphore(CHARTS_AT_ONCE)
    deadline = asyncio.get_running_loop().time() + CHARTS_SECONDS

    async def chart(position: MarketPosition) -> list[Json] | None:
        key, now = (position.market, position.outcome), context.plans.now()
        try:
            async with asyncio.timeout_at(deadline), room:
                points = await venue.charts.get(key, now, lambda: _week(node, position))
        except (WetinkError, TimeoutError):
            return None
        return [_point(each) for each in points]

    return await asyncio.gather(*map(chart, positions))


async def lists(context: Context) -> Json:
    """None of these needs the trading wallet, nor, on a person's own Wetink, a linked one."""
    if not context.settings.links_wallets and await context.owner() is None:
        return {}
    owner, watches = await context.owner(), await own_watches(context)
    own = [each for each in watches if each.owner == owner]
    copied = {it.terms.target: it for it in own if it.terms.condition == "trader_buys"}
    return {
        "exits": [_exit(each) for each in own if each.terms.condition in EXITS],
        "watchlist": [
            {
                "name": each.name,
                "address": each.address,
                "added_at": timestamp(each.added_at),
                "watch": _copying(copied.get(each.address)),
            }
            for each in await watched(context)
        ],
        "paper": await _paper(context, await read_ledger(context)),
    }


async def _week(node: Node, position: MarketPosition) -> list[Point]:
    market = (await find_market(node, position.market)).ref()
    outcome = market.outcomes[find_outcome(market, position.outcome or "")]
    return await read_history(node, outcome.token_id)


def _point(point: Point) -> Json:
    words = share_price(figure(round(point.price, -3)))
    return {"date": timestamp(point.timestamp), "value": point.price, "words": words}


def _exit(watch: Watch) -> Json:
    rule = PriceRule.model_validate(watch.terms.subject)
    outcome, way = rule.market.outcomes[rule.outcome].name, "less" if rule.is_stop else "more"
    does = "drafts a sale" if watch.request else "only tells you"
    state = "unchecked" if watch.problem else "on"
    trouble = watch.problem.reason if watch.problem else HELD_UP.get(watch.memory.get("told", ""))
    return {
        "question": rule.market.question,
        "state": "ended" if watch.has_ended else "paused" if watch.paused else state,
        "rule": (
            f"{rule.name.capitalize()}: {does} when buyers offer {money(rule.level)} or {way} "
            f"for {outcome}"
        ),
        "caveat": OFF if watch.paused else watch.terms.caveat,
        "problem": None if watch.paused else trouble,
    }


def _copying(watch: Watch | None) -> str:
    if watch is None or watch.paused:
        return "Their buys give no notice"
    size = f"${watch.terms.level} or more"
    return f"Drafts a copy of a buy of {size}" if watch.request else f"Tells you of a buy of {size}"


async def _paper(context: Context, ledger: Ledger) -> Json | None:
    if not ledger.trades:
        return None
    valued = await value_all(context, list(ledger.positions.values()), cached=True)
    return {
        "cash": dollars(figure(ledger.cash)),
        "started_with": dollars(figure(ledger.started_with)),
        "realized": signed(figure(ledger.realized)),
        "positions": [_paper_position(each.result()) for each in valued],
    }


def _paper_position(position: PaperPosition) -> Json:
    value = dollars(position.paper_value)
    return {
        "question": position.question,
        "status": "paper",
        "holding": f"{short(position.shares)} {position.outcome} shares",
        "cost": f"Cost {dollars(position.paper_cost)} on paper",
        "value": value and f"Would fetch {value}",
        "profit": signed(position.paper_profit),
        "trend": trend(position.paper_profit),
        "note": position.note,
    }
