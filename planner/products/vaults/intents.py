"""What can be asked of vaults, their rewards and their allowances."""

from collections.abc import Sequence
from typing import Literal, Self

from pydantic import Field

from planner.config.catalog import Chain
from planner.core.intent import Asset, Direction, Intent, LegWords, ResizableIntent, VenueIntent
from planner.core.step import Step
from planner.values import Frozen, Grant, Token

VaultAction = Literal["deposit", "withdraw", "stake", "unstake", "move"]


class Target(Frozen):
    """The vault that a move goes into."""

    venue: str
    asset: Token
    share: Token


class VaultIntent(ResizableIntent):
    """An action on one vault, sized in either `amount` or `shares`."""

    handler = "planner.products.vaults.handlers:VaultHandler"

    action: VaultAction
    venue: str
    asset: Token
    share: Token
    # Of `paid_in` for a deposit; of the vault's asset for an exit.
    amount: int | None = None
    shares: int | None = None
    # `shares` was the whole of a balance that grows by itself, and what it has grown by leaves too.
    empties: bool = Field(default=False, exclude_if=lambda empties: not empties)
    # What is paid in, paid out or carried across, when that is not the vault's asset.
    token: Token | None = None
    stake: bool = False
    # Deposit even though the vault is not open, once the person has reviewed that.
    force: bool = False
    target: Target | None = None

    @property
    def vault(self) -> str:
        return self.share.address

    @property
    def paid_in(self) -> Token:
        return self.token or self.asset

    @property
    def title(self) -> str:
        if self.target:
            return f"Move from {self.share.symbol} to {self.target.share.symbol}"
        link = {"deposit": " into", "withdraw": " from"}.get(self.action, "")
        return f"{self.action.capitalize()}{link} {self.share.symbol}"

    @property
    def dedupe_key(self) -> str:
        size = f"{self.amount}:{'all' if self.empties else self.shares}:{self.paid_in.address}"
        return f"{self.chain_id}:{self.action}:{self.vault}:{size}"

    def direction(self, *, begun: bool) -> Direction:
        if self.action == "stake":
            # It only changes where the shares sit.
            return "neutral"
        return "exit" if self.action in ("withdraw", "unstake") else "adds_risk"

    def measured_in(self, actions: Sequence[Step]) -> list[Token]:
        tokens = [self.share, self.paid_in] if self.target else [self.paid_in]
        if self.action == "deposit":
            # Once the chain's coin is wrapped, it is the wrapped one that is left to pay in.
            tokens += [step.effects[0].token for step in actions]
        return tokens

    def unlisted(self, chain: Chain) -> list[str]:
        found = [address for _, address in self.vaults_passed if not chain.vault(address)]
        token = self.token
        if token and not (self.target or token.is_native or chain.token(token.address)):
            found.append(token.address)
        return found

    @property
    def venue_names(self) -> tuple[str, ...]:
        return tuple(venue for venue, _ in self.vaults_passed)

    @property
    def moved_from(self) -> str | None:
        return self.vault if self.target else None

    @property
    def entered_vault(self) -> str | None:
        if self.target:
            return self.target.share.address
        return self.vault if self.action == "deposit" else None

    @property
    def staked_vault(self) -> str | None:
        return self.vault if self.action == "stake" else None

    @property
    def vaults_passed(self) -> tuple[tuple[str, str], ...]:
        return tuple((each.venue, each.share.address) for each in (self, self.target) if each)

    @property
    def leg_keys(self) -> set[tuple[str, object]]:
        if self.target:
            return {("withdraw", self.vault), ("deposit", self.target.share.address)}
        return {(self.action, self.vault)}

    @property
    def first_leg(self) -> str:
        return "wrapping" if self.action == "deposit" else "withdrawal"

    def swaps(self, chain: Chain) -> bool:
        tokens = {self.asset, self.paid_in, (self.target or self).asset}
        wraps = any(token.is_native for token in tokens)
        wrapped = {each.address for each in chain.tokens if wraps and each.peg == "native"}
        kinds = {"coin" if it.is_native or it.address in wrapped else it.address for it in tokens}
        return len(kinds) > 1

    @property
    def unit(self) -> Token:
        return self.paid_in if self.action == "deposit" else self.asset

    def with_amount(self, amount: int) -> Self:
        return self.model_copy(update={"amount": amount, "shares": None, "empties": False})

    def arguments(self, replaces: str | None) -> dict[str, object]:
        slippage = {"slippage_bps": self.slippage_bps}
        if self.target:
            vaults = {"from_vault": self.vault, "to_vault": self.target.share.address}
            return {**vaults, "stake": self.stake, **slippage}
        token = self.token and ("native" if self.token.is_native else self.token.address)
        entering = {"stake": self.stake, "force": self.force or None}
        return {
            "vault": self.vault,
            "token": token,
            **(entering if self.action == "deposit" else {}),
            **slippage,
        }

    @property
    def takes(self) -> Token | None:
        return self.paid_in if self.action == "deposit" else None

    @property
    def pays(self) -> Asset | None:
        return Asset(self.chain_id, self.paid_in) if self.action == "withdraw" else None

    def fed(self, amount: int) -> Self:
        return self.with_amount(amount)

    @property
    def words(self) -> LegWords:
        if self.action == "deposit":
            return LegWords("deposit", "deposited", self.title, destination=self.share.symbol)
        return LegWords("withdrawal", "withdrawn", self.title, source=self.share.symbol)

    def paid_with(self, token: Token) -> "VaultIntent":
        return self.model_copy(update={"token": token})

    def halves(self, carried: int) -> tuple["VaultIntent", "VaultIntent"]:
        """A move as a withdrawal, and a deposit of the amount that it carries across."""
        target, token = self.target, self.paid_in
        assert target is not None
        out = {"action": "withdraw", "stake": False, "target": None}
        into = {"action": "deposit", "amount": carried, "shares": None, "target": None}
        into |= dict(target) | {"token": None if token == target.asset else token, "empties": False}
        return self.model_copy(update=out), self.model_copy(update=into)


class ClaimIntent(VenueIntent):
    handler = "planner.products.vaults.handlers:ClaimHandler"

    action: Literal["claim"] = "claim"
    vaults: tuple[str, ...]

    @property
    def title(self) -> str:
        return "Claim rewards"

    @property
    def dedupe_key(self) -> str:
        return f"{self.chain_id}:claim:{':'.join(self.vaults)}"

    def direction(self, *, begun: bool) -> Direction:
        return "exit"

    def measured_in(self, actions: Sequence[Step]) -> list[Token]:
        return []

    def unlisted(self, chain: Chain) -> list[str]:
        return [address for address in self.vaults if not chain.vault(address)]


class RevokeIntent(Intent):
    handler = "planner.products.vaults.handlers:RevokeHandler"

    action: Literal["revoke"] = "revoke"
    grants: tuple[Grant, ...]

    @property
    def title(self) -> str:
        return "Revoke allowances" if len(self.grants) > 1 else "Revoke an allowance"

    @property
    def dedupe_key(self) -> str:
        pairs = ":".join(f"{each.token.address}>{each.spender}" for each in self.grants)
        return f"{self.chain_id}:revoke:{pairs}"

    def direction(self, *, begun: bool) -> Direction:
        return "exit"

    def measured_in(self, actions: Sequence[Step]) -> list[Token]:
        return []

    def unlisted(self, chain: Chain) -> list[str]:
        # Even this would have the owner call a thief's code, under a name of their choice.
        tokens = [grant.token.address for grant in self.grants]
        return [each for each in tokens if not (chain.token(each) or chain.vault(each))]

    @property
    def venue_names(self) -> tuple[str, ...]:
        return ()


INTENTS = (VaultIntent, ClaimIntent, RevokeIntent)
