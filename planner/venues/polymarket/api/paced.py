"""Research requests, kept well under Polymarket's rate limits. Orders never wait behind them."""

import math
from typing import Any

import httpx
from pydantic_core import to_json

from planner.chains.evm.rpc.node import Node
from planner.errors import WetinkError
from planner.http.services import Query, ServiceError

DATA, GAMMA, CLOB = "polymarket_data", "polymarket_gamma", "polymarket_clob"
NOT_FOUND = (404, 422)
WINDOW_SECONDS = 10.0
# Half of each published limit, by the start of the path. Users report blocks at 85% of it.
LIMITS = {
    DATA: {"": 400, "/v2/trades": 150, "/v2/positions": 100, "/v2/prices-history": 100},
    GAMMA: {"": 450, "/markets": 150, "/events": 250, "/tags": 100, "/public-search": 175},
    CLOB: {"": 4500, "/books": 250},
}
# A block that comes as a web page names no wait.
USUAL_HOLD_SECONDS, LONGEST_HOLD_SECONDS = 60, 600


async def ask(
    node: Node,
    service: str,
    shape: object,
    path: str,
    query: Query | None = None,
    body: object = None,
) -> Any:
    services, pacer = node.services, node.services.pacer
    if not pacer.held_for(service):
        limits = {service + at: most for at, most in LIMITS[service].items() if path.startswith(at)}
        await pacer.turn(limits, WINDOW_SECONDS)
    # Another request may have been refused while this one waited.
    if wait := pacer.held_for(service):
        raise _limited(wait)
    method, content = ("GET", None) if body is None else ("POST", to_json(body))
    reply = await services.send(service, method, path, query, content)
    if reply.status_code == httpx.codes.TOO_MANY_REQUESTS:
        asked = reply.headers.get("retry-after", "")[:9]
        wait = min(int(asked), LONGEST_HOLD_SECONDS) if asked.isdecimal() else USUAL_HOLD_SECONDS
        pacer.hold(service, wait)
        raise _limited(wait)
    return services.parse(service, shape, reply)


async def ask_if_there(
    node: Node, service: str, shape: object, path: str, query: Query | None = None
) -> Any:
    try:
        return await ask(node, service, shape, path, query)
    except ServiceError as error:
        if error.status in NOT_FOUND:
            return None
        raise


def _limited(seconds: float) -> WetinkError:
    message = f"Polymarket's rate limit was reached (HTTP 429). Wait {math.ceil(seconds)} s."
    return WetinkError("rate_limited", message, "Wetink asks it nothing more until then.")
