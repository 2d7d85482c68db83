"""PNL's site. Strangers write all its text, and its figures are only its copy of the chain."""

import re
from contextlib import suppress
from typing import Annotated, Generic, TypeVar

import httpx
from pydantic import (
    AfterValidator,
    AwareDatetime,
    BeforeValidator,
    Field,
    JsonValue,
    ValidationError,
)
from pydantic_core import to_json

from planner.chains.solana.node import SolanaNode
from planner.chains.solana.parse import is_address, parse_address
from planner.errors import WetinkError
from planner.http.services import ServiceError
from planner.text import clean, harmless, is_hidden, quoted
from planner.values import Record

T = TypeVar("T")

SERVICE = "pnl"
ID = "[0-9a-f]{24}"
PAGE, MOST_NOTIFICATIONS = 100, 50
Address = Annotated[str, AfterValidator(parse_address)]
Id = Annotated[str, Field(pattern=f"^{ID}$")]
Text = Annotated[str, BeforeValidator(lambda given: "" if given is None else str(given))]


class Listing(Record):
    id: Id
    market_address: Address
    name: Text = ""
    description: Text = ""
    category: Text = ""
    stage: Text = ""
    token_symbol: Text = ""
    # Such as "5 SOL".
    target_pool: Text = ""
    # In lamports.
    pool_balance: Text = ""
    expiry_time: AwareDatetime | None = None
    resolution: Text = ""
    total_participants: int | None = None
    is_stale: bool | None = None


class Pagination(Record):
    has_more: bool


class Listings(Record):
    markets: list[JsonValue]
    pagination: Pagination


class Wrapped(Record, Generic[T]):
    data: T


class Notification(Record):
    id: Id = Field(alias="_id")
    title: Text = ""
    message: Text = ""
    market_id: JsonValue = None

    @property
    def market(self) -> str | None:
        about = self.market_id.get("marketAddress") if isinstance(self.market_id, dict) else None
        return about if isinstance(about, str) and is_address(about) else None


class Notifications(Record):
    notifications: list[Notification]


def shown(text: str, limit: int) -> str:
    """A stranger's text, short and with nothing in it that a person could not see."""
    return clean(
        "".join(it for it in text[: limit * 8] if it.isspace() or not is_hidden(it)), limit
    )


def name_in(listing: Listing | None) -> str | None:
    """Fit for a plan's title and for a notice."""
    return harmless(shown(listing.name, 200), 60) if listing else None


class Site:
    def __init__(self, node: SolanaNode) -> None:
        self._services = node.services
        url = httpx.URL(str(node.chain.services[SERVICE]))
        self.origin = f"{url.scheme}://{url.netloc.decode()}"

    def page_of(self, listing: Listing) -> str:
        return f"{self.origin}/market/{listing.id}"

    def is_own(self, link: str) -> bool:
        return bool(re.fullmatch(rf"{re.escape(self.origin)}/[\w/?=&-]{{1,120}}", link, re.ASCII))

    async def listings(self, status: str, page: int) -> tuple[list[Listing], int, bool]:
        """With how many rows could not be read, and whether there is another page."""
        query = {"status": status, "page": str(page), "limit": str(PAGE)}
        reply = await self._services.ask(
            SERVICE, Wrapped[Listings], path="/api/markets/list", query=query
        )
        found = []
        for row in reply.data.markets:
            with suppress(ValidationError):
                found.append(Listing.model_validate(row))
        return found, len(reply.data.markets) - len(found), reply.data.pagination.has_more

    async def listing(self, key: str) -> Listing | None:
        """By its id or its address. None if the site says that it has no such market."""
        try:
            reply = await self._services.ask(SERVICE, Wrapped[Listing], path=f"/api/markets/{key}")
        except ServiceError as error:
            if error.status == httpx.codes.NOT_FOUND:
                return None
            raise
        found: Listing = reply.data
        if key not in (found.id, found.market_address):
            raise self._services.failed(SERVICE, "answered with another market")
        return found

    async def name_of(self, address: str) -> str | None:
        """None too when the site is down, which must not stop a claim."""
        with suppress(WetinkError):
            return name_in(await self.listing(address))
        return None

    async def address_of(self, typed: str) -> str:
        """From a market's address, its id or a link to it. A link is read, and never opened."""
        key = typed.strip()
        link = re.fullmatch(r"(?:https?://)?(?:www\.)?([^/\s]+)/(?:\S*?/)??(\w+)/?([?#]\S*)?", key)
        if link and (is_address(link[2]) or link[1].lower() == self.origin.partition("://")[2]):
            key = link[2]
        if is_address(key):
            return key
        if not re.fullmatch(ID, key.lower()):
            message = f"{quoted(typed)} is not a market's id or address, nor a link to one on PNL."
            raise WetinkError("unknown_market", message, "search_ideas finds an idea by its name.")
        if listing := await self.listing(key.lower()):
            return listing.market_address
        message = f"PNL's site has no market with the id {key}."
        raise WetinkError("unknown_market", message, "search_ideas lists the markets.")

    async def unread(self, wallet: str) -> list[Notification]:
        """Newest first. Only a login on the site marks one as read."""
        query = {"wallet": wallet, "unread": "true", "limit": str(MOST_NOTIFICATIONS)}
        reply = await self._services.ask(
            SERVICE, Notifications, path="/api/notifications", query=query
        )
        return list(reply.notifications[:MOST_NOTIFICATIONS])

    async def post(self, path: str, body: dict[str, JsonValue]) -> httpx.Response:
        """Once, and whatever the status."""
        return await self._services.send(SERVICE, "POST", path, content=to_json(body))
