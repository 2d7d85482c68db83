"""Payments on one chain, from the wallet or as the last leg of a route."""

import hashlib
from collections.abc import Sequence
from typing import Literal, Self

from planner.config.catalog import Chain
from planner.core.intent import Direction, Intent, LegWords
from planner.core.step import Step
from planner.values import Frozen, Token


class Payment(Frozen):
    receiver: str
    receiver_name: str | None = None
    amount: int


class SendIntent(Intent):
    """No two payments share a receiver. `receiver` and `receiver_name` are the first one's."""

    handler = "planner.products.send.build:SendHandler"

    action: Literal["send"] = "send"
    token: Token
    payments: tuple[Payment, ...]
    # Its one payee gets whatever the leg before it paid.
    sends_all: bool = False

    @property
    def payees(self) -> dict[str, str | None]:
        return {each.receiver: each.receiver_name for each in self.payments}

    @property
    def payment_keys(self) -> set[tuple[int, str, str, int]]:
        return {(self.chain_id, self.token.address, it.receiver, it.amount) for it in self.payments}

    @property
    def total(self) -> int:
        return sum(each.amount for each in self.payments)

    @property
    def title(self) -> str:
        count = len(self.payments)
        return f"Send {self.token.symbol}" + (f" to {count} receivers" if count > 1 else "")

    @property
    def dedupe_key(self) -> str:
        listed = sorted(f"{each.receiver}:{each.amount}" for each in self.payments)
        digest = hashlib.sha256(",".join(listed).encode()).hexdigest()[:32]
        return f"{self.chain_id}:send:{self.token.address}:{digest}"

    def direction(self, *, begun: bool) -> Direction:
        return "adds_risk"

    @property
    def steps_share_money(self) -> bool:
        return False

    def measured_in(self, actions: Sequence[Step]) -> list[Token]:
        return [self.token]

    def unlisted(self, chain: Chain) -> list[str]:
        known = self.token.is_native or chain.token(self.token.address)
        return [] if known else [self.token.address]

    @property
    def venue_names(self) -> tuple[str, ...]:
        return ()

    @property
    def takes(self) -> Token:
        return self.token

    def fed(self, amount: int) -> Self:
        whole = self.payments[0].model_copy(update={"amount": amount})
        return self.model_copy(update={"payments": (whole,)}) if self.sends_all else self

    @property
    def is_one_for_one(self) -> bool:
        return True

    @property
    def words(self) -> LegWords:
        if (count := len(self.payments)) > 1:
            return LegWords("transfer to each", "paid", destination=f"{count} receivers")
        return LegWords("transfer", "paid", destination=self.paid_to)

    @property
    def leg_keys(self) -> set[tuple[str, object]]:
        return {("send", (self.token.address, each.receiver)) for each in self.payments}


INTENTS = (SendIntent,)
