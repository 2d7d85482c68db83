"""A swap's quote held against prices that its venue had no hand in."""

from collections.abc import Iterator
from dataclasses import dataclass

from planner.chains.evm.rpc.multicall import Readings
from planner.chains.evm.rpc.prices import convert, lost_peg, price_doubt
from planner.config.catalog import Chain
from planner.core.warnings import Ceiling, PlanWarning, warning
from planner.text import decimal, percent
from planner.values import BPS, Token

REVIEW_PRICE_BPS = 100
HALT_PRICE_BPS = 300


@dataclass(frozen=True)
class Exchange:
    sell: Token
    sold: int
    buy: Token
    bought: int

    def __str__(self) -> str:
        return f"{self.sell.show(self.sold, up=True)} for {self.buy.show(self.bought)}"

    def loss_bps(self, fair: int) -> int:
        return (fair - self.bought) * BPS // fair if fair else 0


def price_warnings(
    chain: Chain, readings: Readings, trade: Exchange, at_spot: int | None = None
) -> Iterator[PlanWarning]:
    """`readings` hold the chain's `price_reads`.

    `at_spot` is what the pools would pay, after their fees, if the swap did not move their price.
    """
    yield from _pegs(chain, readings, trade)
    doubt = price_doubt(chain, readings, trade.sell) or price_doubt(chain, readings, trade.buy)
    fair = None if doubt else convert(chain, readings, trade.sold, trade.sell, trade.buy)
    impact = trade.loss_bps(at_spot or 0)
    if fair:
        loss, yardstick = trade.loss_bps(fair), "an independent price"
    else:
        loss, yardstick = impact, "the price of a small swap"
        cause = f", since {doubt}" if doubt else ""
        message = f"No independent price was at hand to check this swap{cause}. Is {trade} fair?"
        yield warning("swap_price_unchecked", "review", message)
    if loss <= REVIEW_PRICE_BPS:
        return
    message = f"The swap of {trade} is {percent(loss)} worse than {yardstick}."
    if loss <= HALT_PRICE_BPS:
        yield warning("swap_price_poor", "review", message)
        return
    ceiling = _ceiling(trade, impact) if loss - impact <= REVIEW_PRICE_BPS else None
    yield warning("swap_price_poor", "halt", message, ceiling)


def _ceiling(trade: Exchange, impact_bps: int) -> Ceiling:
    """A round amount with about half the impact that needs review, were the liquidity even."""
    most = trade.sold * (BPS - impact_bps) * REVIEW_PRICE_BPS // (2 * BPS * impact_bps)
    step = 10 ** max(0, len(str(most)) - 2)
    return Ceiling(token=trade.sell, amount=most // step * step)


def _pegs(chain: Chain, readings: Readings, trade: Exchange) -> Iterator[PlanWarning]:
    for token in (trade.sell, trade.buy):
        if (price := lost_peg(chain, readings, token)) is not None:
            worth = decimal(round(price * BPS), 4)
            message = f"{token.symbol} is meant to be worth $1, and Chainlink has it at ${worth}."
            # Getting out of such a coin needs no more than the news.
            yield warning("peg_lost", "review" if token == trade.buy else "warn", message)
