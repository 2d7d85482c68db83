"""A vault's share price at any time, from the prices that are known. Pure."""

from bisect import bisect_right
from collections.abc import Mapping
from typing import Literal

from planner.products.vaults.insights import DAY_SECONDS
from planner.store.share_prices import SAMPLE_SECONDS

# Read from the chain; seen within the hour; between two known prices; before the first known one.
Basis = Literal["read", "recorded", "interpolated", "missing"]
# An API's price this many times above or below the nearest of our own is not believed.
MOST_FACTOR = 2


class ShareCurve:
    """Prices are assets for `priced_shares`. The last is the newest block's."""

    def __init__(self, points: Mapping[int, int], priced_shares: int) -> None:
        self.priced_shares = priced_shares
        self._points = dict(points)
        self._times = sorted(points)
        self._read: dict[int, int] = {}

    def add_read(self, at: int, price: int) -> None:
        self._read[at] = self._points[at] = price
        self._times = sorted(self._points)

    def add_reported(self, points: Mapping[int, int]) -> bool:
        """A maker's daily prices, for days with none of our own. False if they are not believed."""
        new = {}
        for at, price in points.items():
            nearest = min(self._around(at), key=lambda it: abs(it - at))
            own = self._points[nearest]
            if not own <= price * MOST_FACTOR <= own * MOST_FACTOR**2:
                return False
            if abs(nearest - at) >= DAY_SECONDS and at < self._times[-1]:
                new[at] = price
        self._points |= new
        self._times = sorted(self._points)
        return True

    def price(self, at: int) -> tuple[int, Basis]:
        if at > self._times[-1] or at in self._read:
            return self._read.get(at, self._points[self._times[-1]]), "read"
        around = self._around(at)
        if near := [it for it in around if abs(it - at) <= SAMPLE_SECONDS]:
            return self._points[near[0]], "recorded"
        if len(around) == 1:
            # So nothing counts as earned before the first price that is known.
            return self._points[around[0]], "missing"
        (start, low), (end, high) = ((it, self._points[it]) for it in around)
        return low + (high - low) * (at - start) // (end - start), "interpolated"

    def worth(self, shares: int, at: int) -> int:
        return shares * self.price(at)[0] // self.priced_shares

    def _around(self, at: int) -> list[int]:
        after = bisect_right(self._times, at)
        return self._times[max(0, after - 1) : after + 1]
