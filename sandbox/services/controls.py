"""What tests can make the stand-in services do, and what the services were asked."""

import time
from collections.abc import Callable
from typing import Any, Literal

from sandbox.services.bridge import Bridge
from sandbox.services.makers import MakersVault

NAMES = ("swap_quote", "swap_routes", "apr", "subgraph")
# Not one endpoint like those, but a base URL with routes under it.
ATTESTATION = "attestation"
MORPHO, YEARN = "morpho", "yearn"
Lie = Literal["recipient", "price", "swapper", "amount"]


class Services:
    def __init__(self, stage_seconds: float) -> None:
        self.origin = ""
        self.bridge = Bridge(stage_seconds)
        self._usual_apy: dict[str, float] = {}
        self._usual_reward_apy: dict[str, float] = {}
        self.reset()

    def reset(self) -> None:
        self.bridge.reset()
        # Names of services that answer 503, and of those that answer 200 with nonsense.
        self.down: set[str] = set()
        self.rubbish: set[str] = set()
        # How swap quotes deceive. Routes stay honest.
        self.lie: Lie | None = None
        # How long a swap quote says that it holds, and how long the aggregator takes its order.
        self.quote_seconds = 60
        self.order_seconds = 600
        # Percent, by pool address. The APR service omits a pool that is not in `apy`.
        self.apy = dict(self._usual_apy)
        self.reward_apy = dict(self._usual_reward_apy)
        # What DefiLlama says of SOL, or None to leave it out, and how old that is by which clock.
        self.sol_usd: float | None = 150.0
        self.sol_confidence = 0.99
        self.sol_price_age = 4 * 60
        self.sol_clock: Callable[[], float] = time.time
        # Old rows, summing to nothing, added to the history of whichever wallet is asked for.
        self.extra_history_rows = 0
        # The vaults that Morpho's and Yearn's APIs know, and the fields that Morpho's has lost.
        self.makers: list[MakersVault] = []
        self.removed_fields: set[str] = set()
        # Each request's service and JSON body, or None for a GET; for Iris and Yearn, its route.
        self.requests: list[tuple[str, Any]] = []

    def url(self, name: str, chain_id: int) -> str:
        return f"{self.origin}/{chain_id}/{name}"

    def list_pool(self, pool: str, *, apy: float, reward_apy: float) -> None:
        """Give a pool the yields that `reset` returns to."""
        self.apy[pool] = self._usual_apy[pool] = apy
        self.reward_apy[pool] = self._usual_reward_apy[pool] = reward_apy
