"""The traders that the user follows: one list for a person, and one for each owner on a server that
links no wallets. There, `owner` says whose, and defaults to the owner that the call names."""

from pydantic import TypeAdapter

from planner.context import Context
from planner.errors import WetinkError
from planner.inputs.addresses import looks_like_address, parse_address
from planner.text import quoted
from planner.values import Frozen
from planner.venues.polymarket.api.gamma import last_part

MOST_WATCHED = 20


class Watched(Frozen):
    # The trading wallet, checksummed.
    address: str
    # What they called themselves when they were added: cleaned, but a stranger's text.
    name: str | None
    added_at: int


_LIST = TypeAdapter(list[Watched])


async def watched(context: Context, owner: str | None = None) -> list[Watched]:
    """In the order in which they were added."""
    return _parsed(await context.key_values.venue_value(await _key(context, owner)))


async def watch(context: Context, address: str, name: str | None, owner: str | None = None) -> None:
    """Adding a trader again keeps the time from which they are judged."""

    def add(stored: str | None) -> str:
        traders = _parsed(stored)
        if all(it.address != address for it in traders):
            if len(traders) >= MOST_WATCHED:
                message = f"The watchlist is full: it holds {MOST_WATCHED} traders."
                hint = 'Drop one first, with get_trader and watchlist="remove".'
                raise WetinkError("watchlist_full", message, hint)
            traders.append(Watched(address=address, name=name, added_at=context.plans.now()))
        return _LIST.dump_json(traders).decode()

    await context.key_values.change_venue_value(await _key(context, owner), add)


async def unwatch(context: Context, address: str, owner: str | None = None) -> None:
    def remove(stored: str | None) -> str:
        return _LIST.dump_json([it for it in _parsed(stored) if it.address != address]).decode()

    await context.key_values.change_venue_value(await _key(context, owner), remove)


def trader_address(typed: str, listed: list[Watched]) -> str:
    """Anyone can take any name, so a name finds only someone whom the user already chose."""
    text = last_part(typed).removeprefix("@")
    if looks_like_address(text):
        return parse_address(text)
    named = [it.address for it in listed if (it.name or "").casefold() == text.casefold()]
    if len(named) != 1 or not text:
        message = f"{quoted(typed)} is neither an address nor the name of one watched trader."
        raise WetinkError("unknown_trader", message, "find_traders gives addresses.")
    return named[0]


async def _key(context: Context, owner: str | None) -> str:
    if context.settings.links_wallets:
        return "polymarket:watchlist"
    return f"polymarket:watchlist:{owner or await context.require_owner()}"


def _parsed(stored: str | None) -> list[Watched]:
    return _LIST.validate_json(stored or "[]")
