import asyncio
import time

import pytest

from planner.errors import BusyError
from planner.http.pacing import Pacer


async def test_a_request_waits_for_the_tightest_of_its_limits():
    pacer, start = Pacer(), time.monotonic()

    async def turn():
        await pacer.turn({"service": 100, "route": 2}, 0.1)
        return time.monotonic() - start

    waits = await asyncio.gather(*(turn() for _ in range(5)))
    assert all(wait >= 0.09 * (n // 2) for n, wait in enumerate(waits))


async def test_too_long_a_wait_is_refused_and_delays_no_other_route():
    pacer = Pacer()
    await pacer.turn({"route": 1}, 60)
    with pytest.raises(BusyError):
        await pacer.turn({"route": 1}, 60)
    await asyncio.wait_for(pacer.turn({"other": 1}, 60), 5)
