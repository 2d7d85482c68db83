"""What any maker's API is asked, and the bounds on what it answers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Protocol, TypeVar

from pydantic import (
    AfterValidator,
    Field,
)

from planner.chains.evm.rpc.node import Node
from planner.products.vaults.insights import (
    DAY_SECONDS,
    MOST_APY_PERCENT,
    FeeRates,
    PricePoint,
    Slice,
    Yield,
)
from planner.products.vaults.interface import VaultTokens
from planner.products.vaults.offers import Offer
from planner.products.vaults.risk import MakersWarning
from planner.products.vaults.sampled import with_rates
from planner.text import clean
from planner.values import MAX_UINT256, OrNone, ServiceDecimal

T = TypeVar("T")

CACHE_SECONDS = 300
MOST_SLICES = 100
# No chain that Wetink serves is older than July 2015.
FIRST_SECOND, LAST_SECOND = 1_435_708_800, 4_102_444_800


# One field's rubbish does not cost a vault its other figures.
Maybe = Annotated[T | None, OrNone]
Name = Annotated[str, AfterValidator(lambda text: clean(text, 48))]
# A big integer may come as a string, or as a number with an exponent.
Units = Annotated[ServiceDecimal, Field(ge=0, le=MAX_UINT256)]
Seconds = Annotated[int, Field(ge=FIRST_SECOND, le=LAST_SECOND)]
Dollars = Annotated[ServiceDecimal, Field(ge=0, le=10**13)]
Price = Annotated[Decimal, Field(ge=Decimal("1e-18"), le=10**18)]
# Sent as a fraction.
Percent = Annotated[
    Decimal,
    Field(ge=-1, le=MOST_APY_PERCENT // 100),
    AfterValidator(lambda fraction: round(fraction * 100, 6)),
]


@dataclass(frozen=True)
class Entry:
    """What an API says of one vault. None is what it left out, or sent out of bounds."""

    earns: Yield | None
    created_at: int | None
    warnings: Sequence[MakersWarning] | None
    liquidity: int | None = None
    fees: FeeRates | None = None


class MakersApi(Protocol):
    """Every method may raise ServiceError."""

    # As it reads after "From".
    source: str

    async def entries(self, node: Node, vaults: Sequence[str]) -> Mapping[str, Entry]:
        """By address. It leaves out a vault that it does not know."""

    async def destinations(self, node: Node, vault: str) -> Sequence[Slice]: ...

    async def prices(self, node: Node, vault: VaultTokens) -> Sequence[PricePoint]:
        """For up to a year."""

    async def offers(self, node: Node) -> Sequence[Offer]: ...


def daily_prices(
    series: Iterable[tuple[int, Decimal]], vault: VaultTokens, now: int, source: str
) -> list[PricePoint]:
    """From times and prices of a whole share in whole assets, in any order."""
    past = (each for each in sorted(series) if each[0] <= now)
    days = list({at // DAY_SECONDS: (at, price) for at, price in past}.values())
    unit = 10**vault.asset.decimals
    points = [PricePoint(at, int(price * unit), None, source) for at, price in days]
    return with_rates(points, [price for _, price in days])
