"""Made-up daily history that ends at today's real share price and token prices."""

import math
from datetime import UTC, datetime
from typing import Any

from sandbox.chain import ETHER, LocalChain
from sandbox.feeds import USD_PRICE_UNIT
from sandbox.services.pools import Pool, with_yields

DAYS = 90
DAY_SECONDS = 86_400


def pool_days(chain: LocalChain) -> list[dict[str, Any]]:
    today = _midnight(chain)
    return [row for pool in with_yields(chain) for row in _pool_days(pool, today)]


def token_days(chain: LocalChain) -> list[dict[str, Any]]:
    today = _midnight(chain)
    return [
        {
            "id": f"{token.lower()}-{_date(today - age * DAY_SECONDS)}",
            "token": token.lower(),
            "lastSnapshotTimestamp": today - age * DAY_SECONDS,
            "priceInUsd": round(price * USD_PRICE_UNIT * (1 if price == 1 else _wobble(age))),
        }
        for token, price in chain.usd_prices.items()
        for age in range(DAYS)
    ]


def _pool_days(pool: Pool, today: int) -> list[dict[str, Any]]:
    rows = []
    nav = pool.total_assets
    for age in range(DAYS):
        midnight = today - age * DAY_SECONDS
        rows.append(
            {
                "id": f"{pool.address}-{_date(midnight)}",
                "vault": {"id": pool.address},
                "baseAsset": {"id": pool.asset.lower()},
                "date": _date(midnight),
                "timestamp": midnight,
                "lastUpdateTimestamp": midnight,
                "nav": nav,
                "totalAssets": nav,
                "totalSupply": pool.total_supply,
                "navPerShare": nav * ETHER // max(pool.total_supply, 1),
                **_yields("autopool", pool.apy / 100 * pool.asset_unit, age),
                **_yields("rewarder", pool.reward_apy / 100 * ETHER, age),
            }
        )
        nav = round(nav / (1 + pool.apy / 100 * _wobble(age)) ** (1 / 365))
    return rows


def _yields(prefix: str, scaled_apy: float, age: int) -> dict[str, int]:
    return {
        prefix + name: round(scaled_apy * sum(_wobble(age + day) for day in range(days)) / days)
        for name, days in (("Apy", 1), ("Day7MAApy", 7), ("Day30MAApy", 30))
    }


def _wobble(age: int) -> float:
    """A factor near 1, and exactly 1 today."""
    return 1 + 0.09 * math.sin(age / 8) + 0.03 * math.sin(age / 1.7)


def _midnight(chain: LocalChain) -> int:
    return chain.now() // DAY_SECONDS * DAY_SECONDS


def _date(timestamp: int) -> str:
    return datetime.fromtimestamp(timestamp, UTC).date().isoformat()
