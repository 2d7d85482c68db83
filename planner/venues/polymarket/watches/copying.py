"""A watch for another trader's buys, which can draft a copy."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from planner.chains.evm.rpc.node import Node
from planner.context import Context
from planner.core.watch import Terms, Watch
from planner.errors import WetinkError, or_error
from planner.inputs.amounts import Portion, parse_amount
from planner.products.watches.interface import Asked, Proposal, ToolCall, Verdict
from planner.text import duration, money
from planner.venues.polymarket.api.pages import Listed
from planner.venues.polymarket.api.traders import read_profile
from planner.venues.polymarket.api.trades import Fill, read_trades
from planner.venues.polymarket.build.amounts import LEAST_CASH
from planner.venues.polymarket.contracts import Contracts
from planner.venues.polymarket.markets import ONE
from planner.venues.polymarket.watches.subjects import venue_node
from planner.venues.polymarket.watches.words import outcome_words
from planner.venues.polymarket.watchlist import trader_address, watched

BUY = ToolCall("prepare_order", {"side": "buy"})
HOW_TO_COPY = 'To have a copy drafted, give arguments {"amount": "10"}, in pUSD, as the user says.'
CAVEAT = "A copy buys later than they did, often at a worse price, and does not sell when they do."
# Rows do not name their order. Those for one outcome that are no further apart count as one buy.
SAME_BUY_SECONDS = 5 * 60
# An older buy, such as one made while the computer slept, is told and not copied.
FRESH_SECONDS = 60 * 60
LOOK_BACK_SECONDS = 24 * 60 * 60
MOST_ROWS = 500
CENT = ONE // 100


@dataclass(frozen=True)
class Buy:
    # Oldest first.
    rows: list[Fill]

    @property
    def last(self) -> Fill:
        return self.rows[-1]

    @property
    def cash(self) -> int:
        return sum(each.cash for each in self.rows)

    @property
    def words(self) -> str:
        price = round(self.cash * ONE // sum(each.size for each in self.rows), -3)
        what = outcome_words(self.last.outcome or "an outcome", self.last.title or "")
        return f"{money(self.cash - self.cash % CENT)} of {what}, at about {money(price)} a share"


class TraderBuys:
    name = "market_traders"
    conditions: Collection[str] = ("trader_buys",)
    seconds = 30

    def __init__(self, context: Context) -> None:
        self._context = context

    async def terms(self, asked: Asked) -> Proposal:
        asked.takes("chain", "target", "level")
        node = venue_node(self._context, asked)
        trader = await self._trader(node, asked)
        level = asked.number("the smallest buy to tell of, in dollars", "1", "100000000", "100")
        copy = _copy(node, asked) if asked.request or asked.arguments else None
        terms = Terms(
            condition=asked.condition,
            chain_id=node.chain.id,
            target=trader,
            level=level,
            words=f"when the trader {_ends(trader)} buys for {money(_least(level))} or more",
            fills=("market", "outcome"),
            caveat=CAVEAT if copy else None,
        )
        remark = "Only buys from now on count."
        return Proposal(terms, copy, remark if copy else f"{remark} {HOW_TO_COPY}")

    async def check(self, watches: Sequence[Watch]) -> Mapping[str, Verdict]:
        node, now = self._context.node(watches[0].terms.chain_id or 0), self._context.plans.now()

        async def of_trader(trader: str | None) -> dict[str, Verdict]:
            own = [each for each in watches if each.terms.target == trader]
            since = max(min(each.since for each in own), now - LOOK_BACK_SECONDS)
            trades = await or_error(read_trades(node, trader or "", MOST_ROWS, since))
            if isinstance(trades, WetinkError):
                return {each.id: Verdict(problem=trades.message) for each in own}
            return {each.id: _judge(each, trades, now) for each in own}

        found = await asyncio.gather(*map(of_trader, {each.terms.target for each in watches}))
        return {watch_id: verdict for each in found for watch_id, verdict in each.items()}

    async def aclose(self) -> None:
        pass

    async def _trader(self, node: Node, asked: Asked) -> str:
        """An owner's own address never trades, so a watch on it would never fire."""
        address = trader_address(asked.target or "", await watched(self._context, asked.owner))
        profile = await read_profile(node, address)
        return (profile and profile.proxy_wallet) or address


def _copy(node: Node, asked: Asked) -> ToolCall:
    call = asked.adjusting(BUY, "amount", "slippage_bps")
    amount = parse_amount(call.arguments.get("amount", "max"), Contracts(node.chain).pusd)
    if isinstance(amount, Portion) or amount < LEAST_CASH:
        message = "A copy needs a fixed amount, of 1 pUSD or more."
        raise WetinkError("invalid_argument", message, HOW_TO_COPY)
    return call


def _buys(rows: Sequence[Fill]) -> list[Buy]:
    buys: list[Buy] = []
    latest: dict[str, Buy] = {}
    for row in sorted((it for it in rows if it.side == "buy"), key=lambda it: it.timestamp):
        buy = latest.get(row.token_id)
        if buy and row.timestamp - buy.last.timestamp <= SAME_BUY_SECONDS:
            buy.rows.append(row)
        else:
            latest[row.token_id] = Buy([row])
            buys.append(latest[row.token_id])
    return buys


def _judge(watch: Watch, trades: Listed[Fill], now: int) -> Verdict:
    """One buy a check. For each outcome it remembers the last second that it has told of."""
    horizon = now - 2 * LOOK_BACK_SECONDS
    told = {key: at for key, at in watch.memory.get("told", {}).items() if at > horizon}
    new = []
    for buy in _buys([each for each in trades.rows if each.timestamp > watch.since]):
        through = told.get(buy.last.token_id)
        if through and buy.rows[0].timestamp <= through + SAME_BUY_SECONDS:
            told[buy.last.token_id] = max(through, buy.last.timestamp)
        elif buy.cash >= _least(watch.terms.level):
            new.append(buy)
    problem, unchecked = _gap(watch, trades, now), ("some_trades",)
    if not new:
        return Verdict(memory={"told": told}, problem=problem, unchecked=unchecked)

    trader = f"The trader {_ends(watch.terms.target or '')}"
    stale = [each for each in new if now - each.last.timestamp > FRESH_SECONDS]
    buy = stale[-1] if stale else new[0]
    told |= {each.last.token_id: each.last.timestamp for each in stale or [buy]}
    sentences = [f"{trader} bought {buy.words}."]
    if stale:
        sentences.append(f"That was {duration(now - buy.last.timestamp)} ago, too long for a copy.")
        sentences += [f"Earlier buys that were missed: {len(stale) - 1}."] * (len(stale) > 1)
    elif watch.request:
        sentences.append(CAVEAT)
    return Verdict(
        memory={"told": told},
        news=" ".join(sentences),
        arguments={"market": buy.last.condition, "outcome": buy.last.token_id},
        drafts=not stale,
        problem=problem,
        unchecked=unchecked,
    )


def _gap(watch: Watch, trades: Listed[Fill], now: int) -> str | None:
    if trades.unreadable:
        return "Some of this trader's trades cannot be read, so a buy may be missed."
    oldest = min((each.timestamp for each in trades.rows), default=now)
    if trades.cut and oldest > max(watch.since, now - SAME_BUY_SECONDS):
        return "This trader makes more trades than Wetink can read, so a buy may be missed."
    return None


def _least(level: str | None) -> int:
    return int(Decimal(level or 0) * ONE)


def _ends(address: str) -> str:
    """Never their name, which they chose themselves."""
    return f"{address[:6]}…{address[-4:]}"
