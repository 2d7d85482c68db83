"""What a cash-out asks of a bridge: a route, and its fees, which come out of the amount."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Protocol

from planner.core.build import Build, Fee
from planner.core.intent import Intent
from planner.core.step import Handoff, Step
from planner.core.warnings import PlanWarning
from planner.products.cash_out.intents import CashOutIntent, Speed
from planner.values import BPS, Token

# Far above any real rate, and low enough that `debit_for` always has an answer.
MOST_BPS = 1_000


@dataclass(frozen=True)
class BridgeFees:
    speed: Speed
    bps: Fraction = Fraction(0)
    forward: int = 0
    # Typical, from the burn to the attestation.
    seconds: int = 0
    # `forward` also pays for the account in which the receiver is to hold its USDC.
    opens_account: bool = False

    def fees(self, token: Token, amount: int) -> tuple[Fee, ...]:
        opening = "and opening the receiver's USDC account"
        names = (
            ("protocol_fee", f"Circle's {self.speed.capitalize()} fee"),
            ("fee_buffer", "Buffer on that fee" + ", not refunded" * bool(self.forward)),
            ("forward_fee", f"Delivery, {opening if self.opens_account else 'with its gas'}"),
        )
        return tuple(
            Fee(name=name, label=label, token=token, amount=part)
            for (name, label), part in zip(names, self._parts(amount), strict=True)
            if part
        )

    def net(self, amount: int) -> int:
        return amount - sum(self._parts(amount))

    def debit_for(self, receive: int) -> int:
        """The least debit that delivers it.

        One more unit can cost two in fees, so `net` is not monotonic and cannot be bisected. The
        fees are, so adding them until they stop growing never passes the least answer.
        """
        debit = receive
        while (short := receive - self.net(debit)) > 0:
            debit += short
        return debit

    def _parts(self, amount: int) -> tuple[int, int, int]:
        """Circle's own sizing: a tenth on top of the Fast fee, in case its rate moves."""
        protocol = math.ceil(amount * self.bps / BPS)
        return protocol, protocol // 10 if self.speed == "fast" else 0, self.forward


@dataclass(frozen=True)
class BridgeRoute:
    """A way for USDC to reach a receiver, read once and built from with no more I/O."""

    arriving: Token
    fees_by_speed: Mapping[Speed, BridgeFees]
    # From the amount to send, and what the owner holds.
    send: Callable[[CashOutIntent, int, int | None], Build]


@dataclass(frozen=True)
class Crossing:
    """The terms of a burn that another venue's contract is to make, and what follows it."""

    domain: int
    recipient: bytes
    max_fee: int
    threshold: int
    # What the bridge emits for a burn on these terms, as the source's family describes an event.
    event: object
    handoff: Handoff
    arrival: Step
    fees: tuple[Fee, ...]
    warnings: tuple[PlanWarning, ...]


class Bridge(Protocol):
    async def crossing(self, intent: Intent, burner: str, amount: int, speed: Speed) -> Crossing:
        """`burner` is the contract. It must ask the bridge to deliver."""

    async def bridge_route(self, intent: CashOutIntent) -> BridgeRoute: ...
