"""The owner's side of the order book: their orders and trades, and posting and cancelling."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import httpx
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError
from pydantic_core import to_json

from planner.chains.evm.abi.records import Word
from planner.core.attempt import digest
from planner.errors import WetinkError
from planner.http.services import ServiceError
from planner.text import clean, quoted
from planner.values import OrNone
from planner.venues.polymarket.api.credentials import UNAUTHORISED, Credentials, CredentialStore
from planner.venues.polymarket.api.replies import Entries, Millionths, Name, Row, TokenId, readable
from planner.venues.polymarket.markets import ONE, RestingOrder
from planner.venues.polymarket.wallets import kind_of

LAST_CURSOR = "LTE="
MOST_PAGES = 20
CLOCK_SKEW_SECONDS = 10 * 60
# Any other status, known or not, may still fill.
ENDED = ("MATCHED", "CANCELED", "CANCELED_MARKET_RESOLVED", "EXPIRED", "INVALID", "SYSTEM_CLEARED")
# The matching engine is restarting, or something between gave up: the request may have run.
UNCERTAIN = (408, 425)
# The documented words of a 503 that turns a request away. Any other 503 may be a gateway's.
RESTRICTED = re.compile(
    r"trading is currently (disabled|cancel-only)|post-only mode", re.IGNORECASE
)
# A wallet-wide route does not serve this owner, is switched off, or finds too many keys.
NOT_WALLET_WIDE = (403, 404, 422)

Status = Annotated[Name, AfterValidator(lambda text: text.upper().rpartition("_STATUS_")[2])]
Id = Annotated[str, AfterValidator(lambda text: clean(text, 80).lower())]


class Order(Row):
    id: Word
    status: Status
    market: Id
    asset_id: TokenId
    side: Annotated[Literal["buy", "sell"], BeforeValidator(lambda text: str(text).lower())]
    price: Millionths
    original_size: Millionths
    size_matched: Millionths
    outcome: Name = ""
    order_type: Name = ""
    expiration: Annotated[int | None, OrNone] = None
    created_at: Annotated[int | None, OrNone] = None

    @property
    def is_open(self) -> bool:
        return self.status not in ENDED

    @property
    def unfilled(self) -> int:
        return max(0, self.original_size - self.size_matched)

    @property
    def committed(self) -> int:
        """The pUSD or the shares that it may still take."""
        return self.unfilled * self.price // ONE if self.side == "buy" else self.unfilled

    def as_resting(self) -> RestingOrder:
        return RestingOrder(
            id=self.id,
            condition_id=self.market,
            side=self.side,
            outcome=self.outcome,
            price=self.price,
            shares=self.original_size,
            filled=self.size_matched,
            placed_at=self.created_at or 0,
        )


@dataclass(frozen=True)
class OpenOrders:
    orders: list[Order]
    # How many more entries could not be read.
    unreadable: int = 0
    # False when only those that were placed with Wetink's own API key are known.
    wallet_wide: bool = True


class MakerOrder(BaseModel):
    order_id: Id
    matched_amount: Millionths


class Trade(Row):
    taker_order_id: Id = ""
    size: Millionths
    status: Status
    transaction_hash: Id | None = None
    maker_orders: list[MakerOrder] | None = None

    def shares_of(self, order_id: str) -> int:
        if self.taker_order_id == order_id:
            return self.size
        return sum(it.matched_amount for it in self.maker_orders or () if it.order_id == order_id)


class _Page(BaseModel):
    data: Entries
    next_cursor: str | None = None


class _Refusal(BaseModel):
    error: str = Field(min_length=1)


class SignedOutError(WetinkError):
    def __init__(
        self, cause: str = "Wetink holds no Polymarket credentials for this wallet"
    ) -> None:
        hint = "Its next Polymarket plan starts with one signature that signs in."
        super().__init__("signed_out", f"{cause}.", hint)


def refusal_in(reply: httpx.Response) -> str | None:
    """The service's own words, when they show that it did not act on the request."""
    try:
        words = _Refusal.model_validate_json(reply.content).error
    except ValidationError:
        return None
    if reply.status_code == httpx.codes.SERVICE_UNAVAILABLE:
        return words if RESTRICTED.search(words) else None
    return words if reply.is_client_error and reply.status_code not in UNCERTAIN else None


class Clob:
    def __init__(self, credential_store: CredentialStore, credentials: Credentials) -> None:
        self.credential_store, self.credentials = credential_store, credentials
        self._services = credential_store.node.services

    @classmethod
    async def of(cls, credential_store: CredentialStore) -> "Clob":
        if (credentials := await credential_store.get()) is None:
            raise SignedOutError
        return cls(credential_store, credentials)

    @property
    def key_name(self) -> str:
        """What tells this API key from another, and is safe to store."""
        return digest(self.credentials.clob.key)[:16]

    async def send(
        self, method: str, path: str, body: object = None, query: dict[str, str] | None = None
    ) -> httpx.Response:
        content = b"" if body is None else to_json(body)
        return await self.credential_store.as_trader(
            self.credentials.clob, method, path, content, query
        )

    def parse(self, shape: object, reply: httpx.Response) -> Any:
        if reply.status_code == UNAUTHORISED:
            raise SignedOutError("Polymarket no longer takes this wallet's credentials")
        if reply.is_server_error and (words := refusal_in(reply)):
            message = f"Polymarket says {quoted(self.said(words).rstrip('.'), 160)}."
            raise WetinkError("service_unavailable", message, "Try again later.")
        return self._services.parse("polymarket_clob", shape, reply)

    def said(self, words: str) -> str:
        """A refusal may quote a credential back."""
        for key in filter(None, (self.credentials.clob, self.credentials.builder)):
            for secret in key.model_dump().values():
                words = words.replace(secret, "…")
        return clean(words, 160)

    async def order(self, order_id: str) -> Order | None:
        """None says little: the newer matching engine shows only open orders."""
        reply = await self.send("GET", f"/data/order/{order_id}")
        found: Order | None = None if reply.status_code == 404 else self.parse(Order | None, reply)
        return found

    async def open_orders(self, wallet: str) -> OpenOrders:
        entries = await self._wallets_orders() if self._is_deposit(wallet) else None
        wallet_wide = entries is not None
        if entries is None:
            entries = await self._all("/data/orders", {})
        orders = readable(Order, entries)
        unreadable = len(entries) - len(orders)
        return OpenOrders([order for order in orders if order.is_open], unreadable, wallet_wide)

    async def cancel(self, wallet: str, order_ids: Collection[str]) -> httpx.Response:
        """With no ids, every order. The older routes reach only those of Wetink's own key."""
        if self._is_deposit(wallet):
            which = {"order_ids": list(order_ids)} if order_ids else {"all": True}
            reply = await self.send("DELETE", "/cancel-wallet-orders", which)
            if reply.status_code not in NOT_WALLET_WIDE:
                return reply
        if order_ids:
            return await self.send("DELETE", "/orders", list(order_ids))
        return await self.send("DELETE", "/cancel-all")

    async def trades(
        self, condition_id: str, since: int, order_ids: Collection[str]
    ) -> list[Trade]:
        """Those of these orders. No other order's odd trade can hide them, and none is skipped."""
        query = {"market": condition_id, "after": str(max(0, since - CLOCK_SKEW_SECONDS))}
        entries = await self._all("/data/trades", query)
        ours = [it for it in entries if any(each in str(it).lower() for each in order_ids)]
        if len(trades := readable(Trade, ours)) < len(ours):
            message = "Polymarket lists a trade of this order that Wetink cannot read."
            raise WetinkError("service_unavailable", message, "Use Polymarket's own site for now.")
        return trades

    def _is_deposit(self, wallet: str) -> bool:
        """Only that kind has routes that cover every API key."""
        return (
            kind_of(self.credential_store.node.chain, self.credential_store.owner, wallet)
            == "deposit"
        )

    async def _wallets_orders(self) -> Entries | None:
        try:
            return await self._all("/data/wallet-open-orders", {}, cursor="cursor")
        except ServiceError as error:
            if error.status in NOT_WALLET_WIDE:
                return None
            raise

    async def _all(self, path: str, query: dict[str, str], cursor: str = "next_cursor") -> Entries:
        found: Entries = []
        for _ in range(MOST_PAGES):
            page = self.parse(_Page, await self.send("GET", path, query=query))
            found += page.data
            if page.next_cursor in (None, "", LAST_CURSOR):
                return found
            query = query | {cursor: page.next_cursor}
        message = f"Polymarket lists more than {MOST_PAGES} pages for this wallet."
        raise WetinkError("service_unavailable", message, "Use Polymarket's own site for now.")
