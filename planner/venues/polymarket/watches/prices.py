"""Exits and price alerts, in every round. A quote from the websocket, or else from polling, only
says when to take a fresh reading. That alone decides, so processes that lag cannot fire twice."""

import asyncio
import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from planner.chains.evm.rpc.node import Node
from planner.context import Context
from planner.core.watch import Watch
from planner.errors import WetinkError, or_error
from planner.http.cache import BriefCache
from planner.products.watches.interface import Asked, Proposal, Verdict
from planner.venues.polymarket.build.book import read_book
from planner.venues.polymarket.watches.feed import PriceFeed
from planner.venues.polymarket.watches.price_rules import PriceRule, Quote, judge
from planner.venues.polymarket.watches.price_terms import WORDS, propose

POLL_SECONDS = 10
# Whatever the quotes say: a websocket can answer PING and send no prices, and shares can go.
READING_SECONDS = 60
AT_ONCE = 10
# A check that runs out of time loses every verdict, so later readings wait for the next round.
STARTING_SECONDS = 10


@dataclass(frozen=True)
class _Reading:
    at: int
    quote: Quote | None


class PriceConditions:
    name = "market_prices"
    conditions: Collection[str] = tuple(WORDS)
    seconds = 0

    def __init__(self, context: Context) -> None:
        self._context = context
        self._feed = PriceFeed()
        self._polled = BriefCache(POLL_SECONDS)
        self._readings: dict[tuple[str, int], _Reading] = {}
        self._room = asyncio.Semaphore(AT_ONCE)

    async def terms(self, asked: Asked) -> Proposal:
        return await propose(self._context, asked)

    async def check(self, watches: Sequence[Watch]) -> Mapping[str, Verdict]:
        node = self._context.node(watches[0].terms.chain_id or 0)
        rules = [PriceRule.model_validate(each.terms.subject) for each in watches]
        await self._feed.follow(
            node.chain.services.get("polymarket_stream"),
            {each.token_id: each.market.condition_id for each in rules},
        )
        current = {(each.id, each.since) for each in watches}
        self._readings = {key: it for key, it in self._readings.items() if key in current}
        queue = sorted(zip(watches, rules, strict=True), key=lambda each: self._place(*each))
        deadline = time.monotonic() + STARTING_SECONDS
        verdicts = await asyncio.gather(*(self._verdict(node, *each, deadline) for each in queue))
        return {watch.id: verdict for (watch, _), verdict in zip(queue, verdicts, strict=True)}

    async def aclose(self) -> None:
        await self._feed.aclose()

    def _place(self, watch: Watch, rule: PriceRule) -> tuple[bool, int]:
        """First what a new quote would fire, and then what has waited longest for a reading."""
        quote, last = self._feed.quote(rule.token_id), self._readings.get((watch.id, watch.since))
        is_new = last is None or quote != last.quote
        return not (quote and is_new and rule.would_change(watch, quote)), last.at if last else 0

    async def _verdict(self, node: Node, watch: Watch, rule: PriceRule, deadline: float) -> Verdict:
        unchanged = Verdict(problem=watch.problem.reason if watch.problem else None)
        async with self._room:
            if time.monotonic() > deadline:
                return unchanged
            now, key = self._context.plans.now(), (watch.id, watch.since)
            quote = self._feed.quote(rule.token_id) or await self._poll(node, rule.token_id, now)
            if not _is_due(watch, rule, quote, self._readings.get(key), now):
                return unchanged
            verdict = await or_error(judge(self._context, node, watch, rule))
            self._readings[key] = _Reading(now, quote)
            return Verdict(problem=verdict.message) if isinstance(verdict, WetinkError) else verdict

    async def _poll(self, node: Node, token_id: str, now: int) -> Quote | None:
        book = await or_error(self._polled.get(token_id, now, lambda: read_book(node, token_id)))
        return None if isinstance(book, WetinkError) else Quote.of(book)


def _is_due(
    watch: Watch, rule: PriceRule, quote: Quote | None, last: _Reading | None, now: int
) -> bool:
    if last is None or (age := abs(now - last.at)) >= READING_SECONDS:
        return True
    if quote == Quote() != last.quote:
        return True
    if quote and rule.would_change(watch, quote):
        # What held up a sale, such as an open order, may last for days.
        return quote != last.quote or (age >= POLL_SECONDS and "told" not in watch.memory)
    return age >= POLL_SECONDS and (quote is None or watch.problem is not None)
