"""The orders that a cancellation is about: each by name, and what has become of it."""

import asyncio
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from planner.chains.evm.rpc.node import Node
from planner.text import decimal, money, quoted
from planner.venues.polymarket.api.clob import Clob
from planner.venues.polymarket.api.gamma import markets_of
from planner.venues.polymarket.contracts import DECIMALS
from planner.venues.polymarket.markets import RestingOrder
from planner.venues.polymarket.track.departures import filled_shares

# "gone" is off the book, with no sign of who took it off or that all of it filled.
Fate = Literal["open", "cancelled", "filled", "gone"]

MOST_LISTED = 10
HEADINGS: dict[Fate, str] = {
    "open": "Still open",
    "cancelled": "Cancelled",
    "filled": "Already filled",
    "gone": "No longer listed",
}
COUNTS: dict[Fate, str] = {
    "cancelled": "cancelled",
    "filled": "had filled",
    "gone": "no longer listed",
    "open": "still open",
}


@dataclass(frozen=True)
class Entry:
    id: str
    fate: Fate
    # None for an id that the book has never shown to Wetink.
    order: RestingOrder | None

    @property
    def words(self) -> str:
        if (order := self.order) is None:
            return f"order {_brief(self.id)}"
        shares = " ".join(filter(None, (_size(order.shares), order.outcome, "shares")))
        market = quoted(order.question, 200) if order.question else _brief(order.condition_id)
        part = f" ({_size(order.filled)} filled)" if order.filled and self.fate != "filled" else ""
        return f"{order.side} {shares} at {money(order.price)} in {market}{part}"


@dataclass(frozen=True)
class Tally:
    entries: Sequence[Entry]

    def of(self, fate: Fate) -> list[Entry]:
        return [each for each in self.entries if each.fate == fate]

    def outcome(self) -> str:
        """As in "1 cancelled, 1 had filled", and then each by name."""
        fates = [fate for fate in COUNTS if self.of(fate)]
        counts = ", ".join(f"{len(self.of(fate))} {COUNTS[fate]}" for fate in fates)
        if len(fates) == 1:
            return f"{counts}: {'; '.join(self.lines(fates[0]))}."
        return " ".join([f"{counts or 'No order was open'}.", *self.sentences(*fates)])

    def lines(self, fate: Fate) -> list[str]:
        """Those that are not named are added up, so that a fill among them still shows."""
        entries = self.of(fate)
        lines = [each.words for each in entries[:MOST_LISTED]]
        if rest := entries[MOST_LISTED:]:
            filled = sum(each.order.filled for each in rest if each.order and fate != "filled")
            part = f" ({_size(filled)} shares filled)" if filled else ""
            lines.append(f"{len(rest)} more{part}")
        return lines

    def sentences(self, *fates: Fate) -> list[str]:
        return [f"{HEADINGS[it]}: {'; '.join(self.lines(it))}." for it in fates if self.of(it)]


async def named(
    node: Node, orders: Iterable[RestingOrder], earlier: Iterable[RestingOrder] = ()
) -> list[RestingOrder]:
    """With their markets' questions. One that was read earlier is kept, so it cannot flicker."""
    orders = list(orders)
    questions = {each.condition_id: each.question for each in earlier if each.question}
    markets = await markets_of(node, {each.condition_id for each in orders} - set(questions))
    questions |= {condition_id: market.question for condition_id, market in markets.items()}
    return [it.model_copy(update={"question": questions.get(it.condition_id)}) for it in orders]


async def take_tally(
    clob: Clob,
    order_ids: Iterable[str],
    sightings: Sequence[RestingOrder],
    fates: Mapping[str, Fate],
) -> Tally:
    """`sightings` come oldest first. An order that `fates` does not account for is looked into."""
    ids, known = list(dict.fromkeys(order_ids)), {each.id: each for each in sightings}
    missing = [each for each in ids if each not in fates]
    known |= await _recalled(clob, [each for each in missing if each not in known])
    fills, orders = await asyncio.gather(
        filled_shares(clob, missing, known),
        named(
            clob.credential_store.node, (known[each] for each in ids if each in known), sightings
        ),
    )
    known = {each.id: each for each in orders}

    def entry(order_id: str) -> Entry:
        order = known.get(order_id)
        if order_id in fates:
            return Entry(order_id, fates[order_id], order)
        if (filled := fills[order_id]) is None:
            return Entry(order_id, "filled", order)
        return Entry(order_id, "gone", order and order.model_copy(update={"filled": filled}))

    return Tally([entry(each) for each in ids])


async def _recalled(clob: Clob, order_ids: Collection[str]) -> dict[str, RestingOrder]:
    found = await asyncio.gather(*map(clob.order, order_ids))
    return {order.id: order.as_resting() for order in found if order}


def _size(shares: int) -> str:
    return decimal(shares, DECIMALS)


def _brief(identifier: str) -> str:
    return f"{identifier[:8]}…{identifier[-4:]}"
