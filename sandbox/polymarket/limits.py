"""Polymarket's published rate limits, each a count of requests in any 10 seconds."""

import math
import time

from sandbox.polymarket.state import State
from sandbox.polymarket.wire import ApiError

WINDOW_SECONDS = 10
# By the start of the path.
LIMITS = {
    "data": {"/v2": 800, "/v2/trades": 300, "/v2/positions": 200, "/v2/prices-history": 200},
    "gamma": {"/": 4000, "/markets": 300, "/events": 500, "/tags": 200, "/public-search": 350},
    "clob": {"/": 9000, "/books": 500},
}


def count_request(state: State, service: str, path: str) -> None:
    if service in state.blocked:
        raise ApiError(429, "Too Many Requests", as_page=True)
    now = time.monotonic()
    for start, most in LIMITS.get(service, {}).items():
        if not path.startswith(start):
            continue
        times = state.request_times[service, start]
        while times and times[0] <= now - WINDOW_SECONDS:
            times.popleft()
        if len(times) >= most:
            wait = math.ceil(times[0] + WINDOW_SECONDS - now)
            raise ApiError(429, "rate limit exceeded", retry_after=wait)
        times.append(now)
