"""The research tools' argument types, which take the ordinary spellings of each choice."""

import re
from collections.abc import Mapping
from typing import Annotated, get_args

from pydantic import BeforeValidator

from planner.venues.polymarket.api.data import Window
from planner.venues.polymarket.api.search import Sort
from planner.venues.polymarket.api.traders import Period
from planner.venues.polymarket.reads.analysis import Part
from planner.venues.polymarket.reads.browsing import Show
from planner.venues.polymarket.reads.leaders import Ranking
from planner.venues.polymarket.reads.trader import Change

SPANS = {
    "day": "1d 24h today daily",
    "week": "1w 7d weekly",
    "month": "1m 30d monthly",
    "all": "max all_time lifetime",
}
WINDOWS = {"1h": "hour"} | {it.split()[0]: f"{name} {it}" for name, it in SPANS.items()}


def word(typed: object) -> str:
    return "_".join(str(typed).lower().replace("-", " ").split())


def spelt(others: Mapping[str, str]) -> BeforeValidator:
    """`others` gives each choice's other spellings."""
    meanings = {other: choice for choice, words in others.items() for other in words.split()}
    return BeforeValidator(lambda typed: typed and meanings.get(word(typed), word(typed)))


def _items(typed: object) -> object:
    items = typed.split(",") if isinstance(typed, str) else typed
    if not isinstance(items, list):
        items = [items]
    return [text for it in items if (text := str(it).strip())]


def _parts(typed: object) -> object:
    words = [word(it) for it in re.findall(r"[\w -]*\w", str(typed))]
    return list(get_args(Part)) if "all" in words else words


SortArg = Annotated[Sort | None, spelt({"volume": "trending"})]
PeriodArg = Annotated[Period | None, spelt(SPANS)]
WindowArg = Annotated[Window, spelt(WINDOWS)]
ShowArg = Annotated[Show | None, spelt({"events": "event", "fixtures": "fixture games matches"})]
RankingArg = Annotated[Ranking | None, spelt({"profit": "pnl", "return": "roi"})]
ChangeArg = Annotated[Change | None, spelt({"add": "watch", "remove": "unwatch delete drop"})]
ListArg = Annotated[list[str] | None, BeforeValidator(_items)]
PartsArg = Annotated[list[Part] | None, BeforeValidator(_parts)]
