"""What the stand-in APIs remember: credentials, orders, trades and relayed transactions."""

import base64
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Annotated, Any, Literal
from uuid import uuid4

from pydantic import BaseModel, Field
from pydantic.alias_generators import to_camel

from sandbox.polymarket.markets import Market
from sandbox.polymarket.wire import Address, Digits, Hex, Word, unhex

ORDER_ABI = "(uint256,address,address,uint256,uint256,uint256,uint8,uint8,uint256,bytes32,bytes32)"


def new_id() -> str:
    return str(uuid4())


def new_hash() -> str:
    return "0x" + secrets.token_hex(32)


@dataclass
class Credentials:
    kind: Literal["clob", "builder", "relayer"]
    address: str
    nonce: int = 0
    key: str = field(default_factory=new_id)
    secret: str = field(
        default_factory=lambda: base64.urlsafe_b64encode(secrets.token_bytes(32)).decode()
    )
    passphrase: str = field(default_factory=secrets.token_hex)
    revoked: bool = False


class Body(BaseModel, strict=True, alias_generator=to_camel):
    """JSON that must have the very types that the real service takes."""


class SignedOrder(Body):
    salt: Annotated[int, Field(ge=0, lt=2**53)]
    maker: Address
    signer: Address
    token_id: Digits
    maker_amount: Digits
    taker_amount: Digits
    side: Literal["BUY", "SELL"]
    signature_type: Literal[0, 1, 2, 3]
    timestamp: Digits
    metadata: Word
    builder: Word
    expiration: Digits
    signature: Hex

    @property
    def buys(self) -> bool:
        return self.side == "BUY"

    @property
    def shares(self) -> int:
        return int(self.taker_amount if self.buys else self.maker_amount)

    @property
    def cash(self) -> int:
        return int(self.maker_amount if self.buys else self.taker_amount)

    def arguments(self) -> tuple[tuple[Any, ...], bytes]:
        """The order and its signature, as an exchange takes them."""
        numbers = map(int, (self.token_id, self.maker_amount, self.taker_amount))
        kind = (int(not self.buys), self.signature_type)
        tail = (int(self.timestamp), unhex(self.metadata), unhex(self.builder))
        return (self.salt, self.maker, self.signer, *numbers, *kind, *tail), unhex(self.signature)


class Posting(Body):
    order: SignedOrder
    owner: str
    order_type: Literal["GTC", "GTD", "FAK", "FOK"]
    defer_exec: bool = False
    post_only: bool = False

    @property
    def rests(self) -> bool:
        return self.order_type in ("GTC", "GTD")

    @property
    def spends_cash(self) -> bool:
        """A market BUY is sized in cash. Every other order is sized in shares."""
        return self.order.buys and not self.rests


@dataclass
class Order:
    id: str
    # The API key that placed it. No other can read or cancel it, except wallet-wide.
    key: str
    posting: Posting
    market: Market
    outcome: int
    price: Decimal
    created_at: int
    status: Literal["LIVE", "MATCHED", "CANCELED"] = "LIVE"
    matched: int = 0

    @property
    def signed(self) -> SignedOrder:
        return self.posting.order

    @property
    def unmatched(self) -> int:
        return self.signed.shares - self.matched


@dataclass(frozen=True)
class Leg:
    """The part of a trade that met one of the house's orders."""

    price: Decimal
    shares: int
    cash: int
    id: str = field(default_factory=new_hash)


@dataclass
class Trade:
    order: Order
    legs: list[Leg]
    fee: int
    takes: bool
    time: int
    id: str = field(default_factory=new_id)
    status: str = "MATCHED"
    transaction_hash: str = ""
    settled: bool = False

    @property
    def shares(self) -> int:
        return sum(leg.shares for leg in self.legs)

    @property
    def cash(self) -> int:
        return sum(leg.cash for leg in self.legs)


@dataclass
class Relayed:
    # Sends the transaction and returns its hash.
    send: Callable[[], str]
    id: str = field(default_factory=new_id)
    state: str = "STATE_NEW"
    transaction_hash: str | None = None
    error: str | None = None
