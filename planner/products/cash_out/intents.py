"""Sending USDC, on its own chain or across a bridge."""

from collections.abc import Sequence
from typing import Literal, Self

from pydantic import Field

from planner.config.catalog import Chain
from planner.core.intent import Asset, Direction, LegWords, ResizableIntent
from planner.core.step import Step
from planner.products.vaults.intents import VaultIntent
from planner.values import Token

Speed = Literal["fast", "standard"]


class CashOutIntent(ResizableIntent):
    """USDC to a receiver: across a bridge, or by a plain transfer on its own chain."""

    handler = "planner.products.cash_out.quote:CashOutHandler"

    action: Literal["cash_out"] = "cash_out"
    venue: str
    to_chain_id: int
    to_chain_name: str
    token: Token
    # None when it is whatever `exit` pays for its shares.
    amount: int | None
    # The withdrawal to the owner that comes first.
    exit: VaultIntent | None = None
    speed: Speed
    # USDC on the other chain, for a leg that is to spend it.
    arriving: Token | None = None
    # It is a payment of a set size, so it leaves what a leg before it pays above `amount`.
    fixed: bool = Field(default=False, exclude_if=lambda fixed: not fixed)

    # Who signs its arrival, on a chain of another family where the bridge does not deliver.
    signer: str | None = Field(default=None, exclude_if=lambda signer: signer is None)

    def signer_on(self, chain_id: int) -> str:
        return self.signer if self.signer and chain_id == self.to_chain_id else self.owner

    @property
    def bridges(self) -> bool:
        return self.to_chain_id != self.chain_id

    @property
    def title(self) -> str:
        return f"Cash out to {self.to_chain_name}" if self.bridges else f"Send {self.token.symbol}"

    @property
    def dedupe_key(self) -> str:
        size = self.amount or (self.exit and self.exit.dedupe_key)
        return f"{self.chain_id}:cash_out:{self.to_chain_id}:{self.receiver}:{size}"

    def direction(self, *, begun: bool) -> Direction:
        return "exit" if begun or not self.bridges else "adds_risk"

    def measured_in(self, actions: Sequence[Step]) -> list[Token]:
        return [self.token]

    def unlisted(self, chain: Chain) -> list[str]:
        return self.exit.unlisted(chain) if self.exit else []

    @property
    def venue_names(self) -> tuple[str, ...]:
        leaves = self.exit.venue_names if self.exit else ()
        return (*leaves, self.venue) if self.bridges else leaves

    @property
    def unit(self) -> Token:
        return self.token

    def with_amount(self, amount: int) -> Self:
        leave = self.exit.with_amount(amount) if self.exit else None
        return self.model_copy(update={"amount": amount, "exit": leave})

    def arguments(self, replaces: str | None) -> dict[str, object]:
        return {
            "to_chain": self.to_chain_id,
            "from_vault": self.exit.vault if self.exit else None,
            "replaces": replaces,
            "speed": self.speed if self.bridges else None,
        }

    @property
    def vaults_passed(self) -> tuple[tuple[str, str], ...]:
        return self.exit.vaults_passed if self.exit else ()

    @property
    def last_chain_id(self) -> int:
        return self.to_chain_id

    @property
    def takes(self) -> Token:
        return self.token

    @property
    def pays(self) -> Asset | None:
        return Asset(self.to_chain_id, self.arriving) if self.arriving else None

    def fed(self, amount: int) -> Self:
        if self.fixed:
            return self
        return self.model_copy(update={"amount": min(amount, self.amount or amount)})

    @property
    def is_one_for_one(self) -> bool:
        return True

    @property
    def words(self) -> LegWords:
        title = f"Send to {self.to_chain_name}"
        return LegWords(
            "bridge",
            "burned",
            title,
            destination=self.paid_to,
            if_first=("bridged_usdc",),
            if_last=("no_gas_on_arrival",),
        )

    @property
    def leg_keys(self) -> set[tuple[str, object]]:
        leaves = self.exit.leg_keys if self.exit else set()
        return leaves | {("cash_out", (self.to_chain_id, self.receiver))}


INTENTS = (CashOutIntent,)
