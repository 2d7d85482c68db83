"""Other people's trading wallets. Only the Data API knows them: nothing of theirs is on chain."""

from dataclasses import dataclass, field
from decimal import Decimal

from eth_utils.address import to_checksum_address
from eth_utils.crypto import keccak

from sandbox.polymarket.markets import Market
from sandbox.polymarket.records import new_hash


@dataclass(frozen=True)
class Fill:
    market: Market
    outcome: int
    buys: bool
    # These three are in base units.
    shares: int
    cash: int
    fee: int
    time: int
    takes: bool = True
    transaction_hash: str = field(default_factory=new_hash)

    @property
    def price(self) -> Decimal:
        return Decimal(self.cash) / self.shares


@dataclass
class Trader:
    name: str
    # Oldest first.
    fills: list[Fill] = field(default_factory=list)
    # When it redeemed each market, by slug. Nobody has to redeem a loser.
    redeemed: dict[str, int] = field(default_factory=dict)


def address_of(name: str) -> str:
    return to_checksum_address(keccak(text=f"trader {name}")[:20])
