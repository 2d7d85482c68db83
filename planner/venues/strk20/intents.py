"""Putting USDC into the pool, and taking it out."""

from collections.abc import Sequence
from typing import Literal, Self

from planner.config.catalog import Chain
from planner.core.intent import Direction, LegWords, VenueIntent
from planner.core.step import Step
from planner.products.cash_out.intents import Speed
from planner.values import Token
from planner.venues.strk20 import SPEC


class PoolIntent(VenueIntent):
    venue: str = SPEC.name
    token: Token
    amount: int

    @property
    def shielded(self) -> Token:
        return self.token.model_copy(update={"symbol": f"shielded {self.token.symbol}"})

    @property
    def dedupe_key(self) -> str:
        return f"{self.action}:{self.last_chain_id}:{self.receiver}:{self.amount}"

    def direction(self, *, begun: bool) -> Direction:
        return "adds_risk"

    def measured_in(self, actions: Sequence[Step]) -> list[Token]:
        return [self.token]

    def unlisted(self, chain: Chain) -> list[str]:
        return []


class ShieldIntent(PoolIntent):
    """As the last leg of a route, its amount is 0 until the leg before it has been quoted."""

    handler = f"{__package__}.shield:ShieldHandler"

    action: Literal["shield"] = "shield"

    @property
    def title(self) -> str:
        return f"Shield {self.token.symbol} in the privacy pool"

    @property
    def leg_keys(self) -> set[tuple[str, object]]:
        return {("shield", self.owner)}

    @property
    def takes(self) -> Token:
        return self.token

    def fed(self, amount: int) -> Self:
        return self.model_copy(update={"amount": amount})

    @property
    def is_one_for_one(self) -> bool:
        return True

    @property
    def words(self) -> LegWords:
        return LegWords("shield", "shielded", destination="the privacy pool")


class UnshieldIntent(PoolIntent):
    handler = f"{__package__}.unshield:UnshieldHandler"

    action: Literal["unshield"] = "unshield"
    to_chain_id: int
    to_chain_name: str
    # The venue that takes it to another chain.
    bridge: str
    speed: Speed

    @property
    def title(self) -> str:
        return f"Unshield {self.token.symbol} to {self.to_chain_name}"

    @property
    def last_chain_id(self) -> int:
        return self.to_chain_id

    @property
    def venue_names(self) -> tuple[str, ...]:
        return (self.venue, self.bridge) if self.crosses else (self.venue,)


INTENTS = (ShieldIntent, UnshieldIntent)
