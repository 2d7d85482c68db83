"""What the stand-ins for Morpho's and Yearn's APIs know of a vault. A test may change any of it."""

import time
from dataclasses import dataclass, field
from typing import Any, Literal

DAY_SECONDS = 86_400

Design = Literal["morpho_v1", "morpho_v2", "yearn"]


@dataclass
class MakersVault:
    design: Design
    chain_id: int
    address: str
    symbol: str
    asset: str
    asset_symbol: str = "USDC"
    # A fraction, after fees and without rewards.
    apy: Any = 0.045
    usd: Any = 1_000_000.25
    liquidity: Any = 0
    age_days: int = 400
    # For Yearn, false is retired.
    listed: bool = True
    # Pairs of a type and a level.
    warnings: Any = ()
    # Whole assets for a share, one a day up to today.
    prices: list[Any] = field(default_factory=list)
    # Assets by the name of a collateral or a strategy.
    places: dict[str, int] = field(default_factory=dict)
    idle: int = 0

    @property
    def created_at(self) -> int:
        return int(time.time()) - self.age_days * DAY_SECONDS - 60

    @property
    def dated_prices(self) -> list[tuple[int, Any]]:
        first = int(time.time()) // DAY_SECONDS - len(self.prices) + 1
        return [((first + day) * DAY_SECONDS, price) for day, price in enumerate(self.prices)]

    def place_address(self, name: str) -> str:
        return "0x" + name.encode().hex()[:40].ljust(40, "a")
