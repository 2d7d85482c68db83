"""How many requests each address or account has made this minute, on this node."""

import ipaddress
import math
import time
from collections import Counter

WINDOW_SECONDS = 60
# One IPv6 customer is given a whole network of this size.
IPV6_PREFIX = 64


class RateLimit:
    def __init__(self) -> None:
        self._counts: Counter[tuple[str, int]] = Counter()
        self._ends_at = 0.0

    def delay(self, address: str, most: int) -> int:
        """Counts a request. Returns the seconds to wait, or 0 if it may go on.

        Each limit has a count of its own, so that strangers cannot use up a key holder's.
        """
        now = time.monotonic()
        if now >= self._ends_at:
            self._counts.clear()
            self._ends_at = now + WINDOW_SECONDS
        key = (_customer(address), most)
        self._counts[key] += 1
        return math.ceil(self._ends_at - now) if self._counts[key] > most else 0


def _customer(address: str) -> str:
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), IPV6_PREFIX), False))
