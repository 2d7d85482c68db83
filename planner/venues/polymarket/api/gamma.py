"""Finding a market in Gamma, Polymarket's catalogue. Its text is anyone's to write."""

import asyncio
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from itertools import product
from typing import Annotated, TypeVar

from pydantic import BaseModel, Field

from planner.chains.evm.abi.records import Account, Word
from planner.chains.evm.rpc.node import Node
from planner.errors import WetinkError
from planner.http.services import ServiceError
from planner.text import quoted
from planner.values import OrNone, Record, ServiceDecimal
from planner.venues.polymarket.api.paced import NOT_FOUND
from planner.venues.polymarket.api.replies import (
    Entries,
    Millionths,
    Name,
    Row,
    Sentence,
    Signed,
    TokenId,
    Unquoted,
    readable,
)
from planner.venues.polymarket.markets import MarketRef, Outcome

T = TypeVar("T")

SEARCH = "search_markets finds a market and gives its slug."
MOST_CHOICES = 20
SLUG = r"[a-z0-9][a-z0-9_-]{0,199}"

Volume = Annotated[Millionths | None, OrNone]
Change = Annotated[Signed | None, OrNone]


class FeeSchedule(Record):
    rate: ServiceDecimal = Field(ge=0, le=1)
    exponent: int = Field(default=1, ge=0, le=8)


class _Parent(Row):
    slug: Sentence | None = None


class Market(Record, Row):
    id: Annotated[Name, Field(coerce_numbers_to_str=True)]
    version: str | None = None
    slug: Sentence = ""
    question: Sentence = ""
    description: str | None = None
    condition_id: Word | None = None
    outcomes: Annotated[list[Name], Unquoted] = Field(default_factory=list)
    outcome_prices: Annotated[list[Millionths] | None, Unquoted, OrNone] = None
    clob_token_ids: Annotated[list[TokenId] | None, Unquoted] = None
    position_ids: list[TokenId] | None = None
    active: bool | None = None
    closed: bool | None = None
    accepting_orders: bool | None = None
    neg_risk: bool | None = None
    end_date: Annotated[datetime | None, OrNone] = None
    best_bid: Annotated[Millionths | None, OrNone] = None
    best_ask: Annotated[Millionths | None, OrNone] = None
    volume_24h: Volume = Field(default=None, alias="volume24hr")
    volume_week: Volume = Field(default=None, alias="volume1wk")
    volume_month: Volume = Field(default=None, alias="volume1mo")
    volume_num: Volume = None
    one_day_price_change: Change = None
    one_week_price_change: Change = None
    one_month_price_change: Change = None
    group_item_title: Annotated[Name | None, OrNone] = None
    events: Annotated[list[_Parent] | None, OrNone] = None
    liquidity: Annotated[Millionths | None, OrNone] = Field(default=None, alias="liquidityNum")
    fees_enabled: bool | None = None
    fee_schedule: FeeSchedule | None = None
    uma_resolution_status: Name | None = None
    resolution_status: Name | None = None

    @property
    def is_trading(self) -> bool:
        return bool(self.active and self.accepting_orders and not self.closed)

    @property
    def handle(self) -> str:
        """What finds it again: a slug that was cut short would not."""
        return self.slug if self.slug and not self.slug.endswith("…") else self.id

    @property
    def token_ids(self) -> list[str] | None:
        """Both kinds of id can be filled in, so only `version` says which are the real ones."""
        return {"v1": self.clob_token_ids, "v2": self.position_ids}.get(self.version or "")

    @property
    def event_slug(self) -> str | None:
        return self.events[0].slug if self.events else None

    def volume_in(self, period: str) -> int | None:
        spans = {"day": self.volume_24h, "week": self.volume_week, "month": self.volume_month}
        return spans.get(period, self.volume_num)

    def change_in(self, period: str) -> int | None:
        """Of the first outcome's price."""
        return {
            "day": self.one_day_price_change,
            "week": self.one_week_price_change,
            "month": self.one_month_price_change,
        }.get(period)

    def ref(self) -> MarketRef:
        if (ids := self.token_ids) is None:
            raise self._unsupported("it is on a market system that Wetink does not know")
        if len(ids) != 2 or len(self.outcomes) != 2 or self.condition_id is None:
            raise self._unsupported("it does not have exactly two outcomes")
        if self.version == "v2" and [int(each) for each in ids] != _position_ids(self.condition_id):
            raise self._unsupported("its outcome ids do not belong to its condition")
        first, second = (
            Outcome(name=n, token_id=i) for n, i in zip(self.outcomes, ids, strict=True)
        )
        return MarketRef(
            id=self.id,
            slug=self.slug,
            question=self.question,
            condition_id=self.condition_id,
            system="v2" if self.version == "v2" else "neg_risk" if self.neg_risk else "v1",
            outcomes=(first, second),
        )

    def _unsupported(self, cause: str) -> WetinkError:
        message = f"Wetink cannot trade {quoted(self.slug)}: {cause}."
        return WetinkError("market_unsupported", message, "Choose another market.")


class _Found(BaseModel):
    markets: Entries


class _Profile(Record):
    proxy_wallet: Account | None = None


def last_part(typed: str) -> str:
    """What a polymarket.com link names, or else the text itself."""
    return re.sub(r"[?#].*", "", typed.strip().strip("`")).rstrip("/").rpartition("/")[2]


async def find_market(node: Node, typed: str) -> Market:
    """By its id, slug, condition id or polymarket.com link, or by an event that has no other."""
    name = last_part(typed).lower()
    market: Market | None = None
    if re.fullmatch(r"0x[0-9a-f]{62}([0-9a-f]{2})?", name):
        market = await _by_condition(node, name.ljust(66, "0"))
    elif re.fullmatch(SLUG, name) and name.isdecimal():
        market = await _ask(node, Market, f"/markets/{name}")
    elif re.fullmatch(SLUG, name):
        market = await _ask(node, Market, f"/markets/slug/{name}") or await _of_event(node, name)
    if market is None:
        raise WetinkError("unknown_market", f"There is no market {quoted(typed)}.", SEARCH)
    return market


async def markets_of(node: Node, condition_ids: Iterable[str]) -> dict[str, Market]:
    """Those that Gamma can name now. They are only labels, so its failure stops nothing."""
    markets: dict[str, Market] = {}

    async def look_up(condition_id: str) -> None:
        with suppress(WetinkError):
            markets[condition_id] = await find_market(node, condition_id)

    await asyncio.gather(*map(look_up, set(condition_ids)))
    return markets


def find_outcome(market: MarketRef, typed: str) -> int:
    wanted = typed.strip().casefold()
    found = [
        n for n, it in enumerate(market.outcomes) if wanted in (it.name.casefold(), it.token_id)
    ]
    if len(found) != 1:
        choices = " or ".join(quoted(each.name) for each in market.outcomes)
        message = f"This market has no outcome {quoted(typed)}."
        raise WetinkError("unknown_outcome", message, f"Choose {choices}, or give its token id.")
    return found[0]


async def profile_wallet(node: Node, owner: str) -> str | None:
    """The wallet that Polymarket's own site uses for this owner: a hint, no more."""
    profile = await _ask(node, _Profile, "/public-profile", {"address": owner})
    return profile.proxy_wallet if profile else None


async def _ask(
    node: Node, shape: type[T], path: str, query: dict[str, str] | None = None
) -> T | None:
    try:
        found: T = await node.services.ask("polymarket_gamma", shape, path=path, query=query)
    except ServiceError as error:
        if error.status in NOT_FOUND:
            return None
        raise
    return found


async def _of_event(node: Node, slug: str) -> Market | None:
    """The site's usual link is to an event, which groups markets. Only the user can choose one."""
    event = await _ask(node, _Found, f"/events/slug/{slug}")
    if event is None or not (markets := readable(Market, event.markets)):
        return None
    if len(event.markets) == 1:
        return markets[0]
    markets.sort(key=lambda it: (not it.is_trading, -(it.volume_24h or 0)))
    choices = [
        f"{it.handle} ({quoted(it.question, 120)}{'' if it.is_trading else ', not trading'})"
        for it in markets[:MOST_CHOICES]
    ]
    if more := len(event.markets) - len(choices):
        choices.append(f"and {more} more, which search_markets may find")
    raise WetinkError(
        "unknown_market",
        f"{quoted(slug)} is an event with {len(event.markets)} markets: {'; '.join(choices)}.",
        "Ask the user which one, and give its slug as `market`. The questions are others' text.",
    )


async def _by_condition(node: Node, condition_id: str) -> Market | None:
    # The list leaves out closed markets, and may leave out the newer system's, unless asked.
    for closed, version in product(("false", "true"), ("v1", "v2")):
        query = {"condition_ids": condition_id, "closed": closed, "version": version}
        found = await _ask(node, _Found, "/markets/keyset", query)
        for market in readable(Market, found.markets if found else ()):
            if market.condition_id == condition_id:
                return market
    return None


def _position_ids(condition_id: str) -> list[int]:
    return [int(condition_id[:64], 16) * 256 + outcome for outcome in (0, 1)]
