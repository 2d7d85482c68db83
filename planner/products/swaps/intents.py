"""Swapping one token for another."""

from collections.abc import Sequence
from typing import Literal, Self

from pydantic import model_validator

from planner.config.catalog import Chain
from planner.core.intent import Asset, Direction, LegWords, ResizableIntent, VenueIntent
from planner.core.step import Step
from planner.values import Token


class SwapIntent(VenueIntent, ResizableIntent):
    """Sized in either `amount`, which is sold exactly, or `receive`, which is bought exactly."""

    handler = "planner.products.swaps.handler:SwapHandler"

    action: Literal["swap"] = "swap"
    sell: Token
    buy: Token
    amount: int | None = None
    receive: int | None = None

    @model_validator(mode="after")
    def _has_one_size(self) -> Self:
        if (self.amount is None) == (self.receive is None):
            raise ValueError("a swap has either an amount or a receive")
        return self

    @property
    def title(self) -> str:
        return f"Swap {self.sell.symbol} for {self.buy.symbol}"

    @property
    def dedupe_key(self) -> str:
        pair = f"{self.sell.address}:{self.buy.address}"
        return f"{self.chain_id}:swap:{pair}:{self.amount}:{self.receive}"

    def direction(self, *, begun: bool) -> Direction:
        return "adds_risk"

    def measured_in(self, actions: Sequence[Step]) -> list[Token]:
        # Never in what is bought: a pool of a thief's own would make any sale look small.
        return [self.sell]

    def unlisted(self, chain: Chain) -> list[str]:
        tokens = (self.sell, self.buy)
        return [it.address for it in tokens if not (it.is_native or chain.token(it.address))]

    @property
    def leg_keys(self) -> set[tuple[str, object]]:
        return {("swap", (self.sell.address, self.buy.address))}

    @property
    def first_leg(self) -> str:
        return "swap"

    @property
    def unit(self) -> Token:
        return self.sell

    def with_amount(self, amount: int) -> Self:
        return self.model_copy(update={"amount": amount, "receive": None})

    @property
    def takes(self) -> Token:
        return self.sell

    @property
    def pays(self) -> Asset:
        return Asset(self.chain_id, self.buy)

    def fed(self, amount: int) -> Self:
        return self.with_amount(amount)

    @property
    def words(self) -> LegWords:
        return LegWords("swap", "swapped", self.title, destination=self.paid_to)

    def arguments(self, replaces: str | None) -> dict[str, object]:
        sell, buy = ("native" if it.is_native else it.address for it in (self.sell, self.buy))
        return {"sell": sell, "buy": buy, "slippage_bps": self.slippage_bps}


INTENTS = (SwapIntent,)
