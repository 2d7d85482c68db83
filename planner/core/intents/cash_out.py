"""Sending USDC, on its own chain or across a bridge."""

from collections.abc import Sequence
from typing import Literal

from planner.config.catalog import Chain
from planner.core.intents.base import Direction, Intent
from planner.core.intents.vault import VaultIntent
from planner.core.step import Step
from planner.values import Token

Speed = Literal["fast", "standard"]


class CashOutIntent(Intent):
    """USDC to a receiver: across a bridge, or by a plain transfer on its own chain."""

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
    def vaults_passed(self) -> tuple[tuple[str, str], ...]:
        return self.exit.vaults_passed if self.exit else ()

    @property
    def leg_keys(self) -> set[tuple[str, object]]:
        leaves = self.exit.leg_keys if self.exit else set()
        return leaves | {("cash_out", (self.to_chain_id, self.receiver))}
