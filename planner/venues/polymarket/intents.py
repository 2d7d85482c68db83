"""What can be asked of a prediction market."""

from collections.abc import Sequence
from typing import Literal, Self

from planner.config.catalog import Chain
from planner.core.intent import Asset, Direction, LegWords, VenueIntent
from planner.core.step import Step, effects_of
from planner.text import quoted
from planner.values import Token
from planner.venues.polymarket.markets import MarketRef, OrderType, RestingOrder, Side


class MarketIntent(VenueIntent):
    """Something done with the wallet that a prediction market keeps for the owner."""

    handler = "planner.venues.polymarket.handler:MarketHandler"

    wallet: str

    @property
    def venue_wallet(self) -> str:
        return self.wallet

    def measured_in(self, actions: Sequence[Step]) -> list[Token]:
        return [
            effect.token
            for effect in effects_of(actions)
            if effect.bounded and effect.kind == "spend"
        ]

    def unlisted(self, chain: Chain) -> list[str]:
        # They call only the contracts that the config names.
        return []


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
    # In a route: the trading wallet's cash, and whether `size` must pay the fee too.
    cash: Token | None = None
    with_fee: bool = False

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

    def direction(self, *, begun: bool) -> Direction:
        # A sale takes money off the table.
        return "neutral" if self.action == "sell" else "adds_risk"

    @property
    def takes(self) -> Token | None:
        return self.cash if self.in_cash else None

    @property
    def pays(self) -> Asset | None:
        return Asset(self.chain_id, self.cash) if self.cash and self.action == "sell" else None

    def fed(self, amount: int) -> Self:
        return self.model_copy(update={"size": amount, "with_fee": True})

    @property
    def words(self) -> LegWords:
        name = self.market.outcomes[self.outcome].name
        position = f"{name} in {quoted(self.market.question, 200)}"
        if self.action == "sell":
            return LegWords(
                "sale", "sold", f"Sell {name}", source=quoted(self.market.question, 200)
            )
        return LegWords("purchase", "bought", f"Buy {name}", destination=position)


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

    def direction(self, *, begun: bool) -> Direction:
        return "exit"


class FundingIntent(MarketIntent):
    action: Literal["fund", "defund"]
    amount: int
    # In a route: what it takes, and what it pays.
    tokens: tuple[Token, Token] | None = None

    @property
    def verb(self) -> str:
        return "fund" if self.action == "fund" else "cash out"

    @property
    def title(self) -> str:
        return f"{'Fund' if self.action == 'fund' else 'Cash out of'} your trading wallet"

    @property
    def dedupe_key(self) -> str:
        return f"{self.chain_id}:{self.action}:{self.receiver}:{self.amount}"

    def direction(self, *, begun: bool) -> Direction:
        return "exit" if self.action == "defund" else "adds_risk"

    @property
    def takes(self) -> Token | None:
        return self.tokens[0] if self.tokens else None

    @property
    def pays(self) -> Asset | None:
        return Asset(self.chain_id, self.tokens[1]) if self.tokens else None

    def fed(self, amount: int) -> Self:
        return self.model_copy(update={"amount": amount})

    @property
    def is_one_for_one(self) -> bool:
        return True

    @property
    def words(self) -> LegWords:
        wallet = "your trading wallet"
        if self.action == "fund":
            return LegWords("funding", "funded", self.title, destination=wallet)
        return LegWords(
            "cash-out", "cashed out", self.title, source=wallet, if_last=("paid_in_bridged_usdc",)
        )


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

    def direction(self, *, begun: bool) -> Direction:
        return "exit" if self.action in ("merge", "redeem") else "adds_risk"


AnyMarketIntent = OrderIntent | CancelIntent | FundingIntent | OutcomeIntent
INTENTS = (OrderIntent, CancelIntent, FundingIntent, OutcomeIntent)
