"""A route: other intents in a row, each of which spends what the one before it paid."""

from collections.abc import Sequence
from typing import Literal

from planner.config.catalog import Chain
from planner.core.intent import Direction, Intent, StoredIntent
from planner.core.legs import index_of
from planner.core.step import Effect, Step
from planner.values import Token


class RouteIntent(Intent):
    handler = "planner.products.routes.handler:RouteHandler"

    action: Literal["route"] = "route"
    # Only the first has its own size.
    parts: tuple[StoredIntent, ...]
    chain_names: dict[int, str]

    @property
    def legs(self) -> tuple[Intent, ...]:
        return self.parts

    def leg_of(self, step: Step) -> Intent:
        return self.parts[index_of(self.parts, step)]

    def signer_on(self, chain_id: int) -> str:
        return next((leg.owner for leg in self.parts if leg.chain_id == chain_id), self.owner)

    @property
    def title(self) -> str:
        first, last = self.parts[0], self.parts[-1]
        there = f" on {self.chain_names[self.last_chain_id]}" * self.crosses
        return f"From {first.words.source} to {last.words.destination}{there}"

    @property
    def verb(self) -> str:
        return "start"

    @property
    def receiver_role(self) -> str | None:
        if self.is_own(self.receiver) or not self.is_signers(self.receiver):
            return None
        return f"The wallet that you must sign with on {self.chain_names[self.last_chain_id]}"

    @property
    def dedupe_key(self) -> str:
        return f"route:{self.parts[0].dedupe_key}>{self.parts[-1].dedupe_key}"

    @property
    def payees(self) -> dict[str, str | None]:
        return self.parts[-1].payees

    @property
    def payment_keys(self) -> set[tuple[int, str, str, int]]:
        return self.parts[-1].payment_keys

    def direction(self, *, begun: bool) -> Direction:
        adds = any(leg.direction(begun=False) == "adds_risk" for leg in self.parts)
        return "adds_risk" if adds else "exit"

    def measured_in(self, actions: Sequence[Step]) -> list[Token]:
        """Those of the leg that is next."""
        if not actions:
            return []
        leg = self.leg_of(actions[0])
        own = [step for step in actions if self.leg_of(step) is leg]
        # Outcome shares have no price of their own, so a sale is measured by what it pays.
        priced = [token for token in leg.measured_in(own) if token.id is None]
        return priced or [token for token in (leg.takes, leg.pays and leg.pays.token) if token]

    def unlisted(self, chain: Chain) -> list[str]:
        return [it for leg in self.parts if leg.chain_id == chain.id for it in leg.unlisted(chain)]

    @property
    def venue_names(self) -> tuple[str, ...]:
        return tuple(name for leg in self.parts for name in leg.venue_names)

    @property
    def venue_wallet(self) -> str | None:
        return next((leg.venue_wallet for leg in self.parts if leg.venue_wallet), None)

    @property
    def last_chain_id(self) -> int:
        return self.parts[-1].last_chain_id

    @property
    def entered_vault(self) -> str | None:
        return self.parts[-1].entered_vault

    @property
    def moved_from(self) -> str | None:
        left = self.parts[0].vaults_passed
        return left[0][1] if left and self.entered_vault else None

    @property
    def vaults_passed(self) -> tuple[tuple[str, str], ...]:
        return tuple(each for leg in self.parts for each in leg.vaults_passed)

    def overlaps(self, other: Intent) -> bool:
        return any(leg.overlaps(other) for leg in self.parts)

    @property
    def first_leg(self) -> str:
        return "last step"

    def swaps(self, chain: Chain) -> bool:
        return any(leg.swaps(chain) for leg in self.parts if leg.chain_id == chain.id)

    def place_of(self, receipt: Effect) -> str:
        if receipt.party == self.venue_wallet:
            return "your trading wallet"
        wallet = "your wallet" if receipt.party == self.owner else receipt.party
        return f"{wallet} on {self.chain_names[receipt.chain_id or self.chain_id]}"


INTENTS = (RouteIntent,)
