"""What was asked. It is resolved once, when preparing: "max" and ENS names never are again."""

from typing import Annotated, Literal

from pydantic import Field

from planner.plans.markets import MarketRef, OrderType, RestingOrder, Side
from planner.values import Frozen, Token

VaultAction = Literal["deposit", "withdraw", "stake", "unstake", "move"]


class Intent(Frozen):
    chain_id: int
    owner: str
    receiver: str
    receiver_name: str | None = None
    slippage_bps: int = 0

    def is_own(self, address: str) -> bool:
        return address == self.owner


class Target(Frozen):
    """The vault that a move goes into."""

    venue: str
    asset: Token
    share: Token


class VaultIntent(Intent):
    """An action on one vault, sized in either `amount` or `shares`."""

    action: VaultAction
    venue: str
    asset: Token
    share: Token
    # Of `paid_in` for a deposit; of the vault's asset for an exit.
    amount: int | None = None
    shares: int | None = None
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
        """Equal for two intents that a person would call the same request."""
        size = f"{self.amount}:{self.shares}:{self.paid_in.address}"
        return f"{self.chain_id}:{self.action}:{self.vault}:{size}"

    def paid_with(self, token: Token) -> "VaultIntent":
        return self.model_copy(update={"token": token})

    def halves(self, carried: int) -> tuple["VaultIntent", "Intent"]:
        """A move as a withdrawal, and a deposit of the amount that it carries across."""
        target, token = self.target, self.paid_in
        assert target is not None
        out = {"action": "withdraw", "stake": False, "target": None}
        into = {"action": "deposit", "amount": carried, "shares": None, "target": None}
        into |= dict(target) | {"token": None if token == target.asset else token}
        return self.model_copy(update=out), self.model_copy(update=into)


class ClaimIntent(Intent):
    action: Literal["claim"] = "claim"
    venue: str
    vaults: tuple[str, ...]

    @property
    def title(self) -> str:
        return "Claim rewards"

    @property
    def dedupe_key(self) -> str:
        return f"{self.chain_id}:claim:{':'.join(self.vaults)}"


class Grant(Frozen):
    token: Token
    spender: str
    spender_name: str | None = None


class RevokeIntent(Intent):
    action: Literal["revoke"] = "revoke"
    grants: tuple[Grant, ...]

    @property
    def title(self) -> str:
        return "Revoke allowances" if len(self.grants) > 1 else "Revoke an allowance"

    @property
    def dedupe_key(self) -> str:
        pairs = ":".join(f"{each.token.address}>{each.spender}" for each in self.grants)
        return f"{self.chain_id}:revoke:{pairs}"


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


class MarketIntent(Intent):
    """Something done with the wallet that a prediction market keeps for the owner."""

    venue: str
    wallet: str

    def is_own(self, address: str) -> bool:
        return address in (self.owner, self.wallet)


class OrderIntent(MarketIntent):
    action: Side
    market: MarketRef
    outcome: int
    order_type: OrderType
    # Cash for a buy that does not rest; otherwise shares.
    size: int
    # The limit of one that rests. For another, the worst price that was asked for, if any.
    price: int | None
    post_only: bool = False
    # How long a GTD order rests, from when it is posted.
    minutes: int | None = None

    @property
    def rests(self) -> bool:
        return self.order_type in ("GTC", "GTD")

    @property
    def in_cash(self) -> bool:
        return self.action == "buy" and not self.rests

    @property
    def title(self) -> str:
        name = self.market.outcomes[self.outcome].name
        return f"{self.action.capitalize()} {name}: {self.market.question}"

    @property
    def dedupe_key(self) -> str:
        token_id = self.market.outcomes[self.outcome].token_id
        # For one that does not rest, a price is only room for slippage.
        limit = f"@{self.price}" if self.rests else ""
        return f"{self.chain_id}:{self.action}:{token_id}:{self.size}{limit}"


class CancelIntent(MarketIntent):
    action: Literal["cancel_orders"] = "cancel_orders"
    # Empty for every order that is open when it is signed.
    orders: tuple[str, ...]
    # Those of them that were open when it was drafted.
    listed: tuple[RestingOrder, ...] = ()

    @property
    def title(self) -> str:
        count = len(self.orders)
        return {0: "Cancel all orders", 1: "Cancel an order"}.get(count, f"Cancel {count} orders")

    @property
    def dedupe_key(self) -> str:
        # Cancelling twice does no harm, so no two are alike enough to warn of.
        return ""


class FundingIntent(MarketIntent):
    action: Literal["fund", "defund"]
    amount: int

    @property
    def title(self) -> str:
        return f"{'Fund' if self.action == 'fund' else 'Cash out of'} your trading wallet"

    @property
    def dedupe_key(self) -> str:
        return f"{self.chain_id}:{self.action}:{self.receiver}:{self.amount}"


class OutcomeIntent(MarketIntent):
    action: Literal["split", "merge", "redeem"]
    market: MarketRef
    # None for a redemption, which takes all there is.
    amount: int | None

    @property
    def title(self) -> str:
        return f"{self.action.capitalize()}: {self.market.question}"

    @property
    def dedupe_key(self) -> str:
        # The same shares cannot be redeemed twice.
        if self.action == "redeem":
            return ""
        return f"{self.chain_id}:{self.action}:{self.market.condition_id}:{self.amount}"


AnyMarketIntent = OrderIntent | CancelIntent | FundingIntent | OutcomeIntent
AnyIntent = Annotated[
    VaultIntent | ClaimIntent | RevokeIntent | CashOutIntent | AnyMarketIntent,
    Field(discriminator="action"),
]


def overlaps(move: AnyIntent, other: AnyIntent) -> bool:
    """Whether `other` would do either half of a move or a cash-out again, whatever its size."""
    return move.chain_id == other.chain_id and bool(_halves(move) & _halves(other))


def _halves(intent: AnyIntent) -> set[tuple[str, object]]:
    if isinstance(intent, CashOutIntent):
        leaves = _halves(intent.exit) if intent.exit else set()
        return leaves | {("cash_out", (intent.to_chain_id, intent.receiver))}
    if not isinstance(intent, VaultIntent):
        return set()
    if intent.target:
        return {("withdraw", intent.vault), ("deposit", intent.target.share.address)}
    return {(intent.action, intent.vault)}
