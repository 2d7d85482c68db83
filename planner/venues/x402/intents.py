"""Buying one answer from one source."""

import hashlib
from collections.abc import Sequence
from typing import Literal

from planner.config.catalog import Chain
from planner.core.intent import Direction, VenueIntent
from planner.core.step import Step, effects_of
from planner.values import Token

# The id of its one step, by which its budget is counted.
STEP = "purchase"
KEY_PREFIX = "purchase:"


class PurchaseIntent(VenueIntent):
    """Its receiver is the source's payee."""

    handler = "planner.venues.x402.handler:PurchaseHandler"

    action: Literal["purchase"] = "purchase"
    source: str
    query: str
    # The source's settings when it was drafted.
    host: str
    price_cap: int
    reply_bytes: int

    @property
    def title(self) -> str:
        return f"Buy an answer from {self.source}"

    @property
    def verb(self) -> str:
        return "buy"

    @property
    def dedupe_key(self) -> str:
        query = hashlib.sha256(self.query.casefold().encode()).hexdigest()[:32]
        return f"{KEY_PREFIX}{self.source}:{query}"

    def direction(self, *, begun: bool) -> Direction:
        return "adds_risk"

    def measured_in(self, actions: Sequence[Step]) -> list[Token]:
        return [effect.token for effect in effects_of(actions)]

    def unlisted(self, chain: Chain) -> list[str]:
        # Only the chain's listed USDC takes part.
        return []

    @property
    def receiver_role(self) -> str:
        return "The seller in your settings"

    @property
    def advice_while_posted(self) -> str:
        return (
            "The seller has the signed payment, which lasts ten minutes at most. Do not buy it "
            "again meanwhile. `purchase` holds any answer."
        )


INTENTS = (PurchaseIntent,)
