"""A node that times out, lags, rate-limits and returns rubbish, by a seeded schedule."""

import json
import sys
import threading
import traceback
from collections import Counter
from random import Random
from typing import Any

from tests.support.proxy import Proxy, Raw, rpc_error
from tests.support.public_node import as_of

FAULT_SHARE = 0.12
# A time-out costs six seconds, and so is the rarest.
WEIGHTS = {"timeout": 1, "lag": 30, "rate_limit": 15, "rubbish": 15}
MOST_BLOCKS_BEHIND = 6
LIMITED = (Raw(b"Too Many Requests", 429), rpc_error(-32005, "rate limit exceeded", 429))
RUBBISH = (
    Raw(b"<html>Bad Gateway</html>", 502),
    Raw(b""),
    Raw(b'{"jsonrpc":"2.0","id":1,"result":{"hash":"0x12'),
    Raw(b"\xff\xfe\x00\x01"),
    Raw(b"[" * 5_000),
    Raw([]),
    rpc_error(-32603, "internal error"),
    rpc_error(-32000, "header not found"),
    *(None, "0x", "0xzz", "ok", "0x1234z", {}, [], [{}], {"status": "0x1"}),
)


class Weather(Proxy):
    def __init__(self, upstream: str, seed: int, share: float) -> None:
        self.injected: Counter[str] = Counter()
        # Of the requests, after each kind of fault has come once.
        self.share = share
        self._random, self._drawing = Random(seed), threading.Lock()  # noqa: S311
        super().__init__(upstream)
        self._server.handle_error = _unless_cut_short

    def answer(self, method: str, params: list[Any]) -> Raw:
        with self._drawing:
            fault, pick = self._next_fault(), self._random.randrange(10**6)
        if fault is None:
            return self.forward(method, params)
        if fault == "timeout":
            self.hang(params)
        if fault == "lag":
            reply = self._behind(method, params, 1 + pick % MOST_BLOCKS_BEHIND)
        else:
            replies = LIMITED if fault == "rate_limit" else RUBBISH
            reply = replies[pick % len(replies)]
        return reply if isinstance(reply, Raw) else Raw({"id": 1, "result": reply})

    def _next_fault(self) -> str | None:
        if not self.share:
            return None
        # Each kind comes once at the start, so that the shortest run meets them all.
        fault = next((kind for kind in WEIGHTS if kind not in self.injected), None)
        if fault is None and self._random.random() < self.share:
            [fault] = self._random.choices(list(WEIGHTS), list(WEIGHTS.values()))
        if fault:
            self.injected[fault] += 1
        return fault

    def _behind(self, method: str, params: list[Any], blocks: int) -> object:
        """What a node behind the same load balancer would say, without the last few blocks."""
        head = int(self.forward("eth_blockNumber", []).body["result"], 16) - blocks
        return as_of(self, head, method, params)


def _unless_cut_short(*_request: object) -> None:
    """A process may be killed in the middle of a request."""
    if not isinstance(sys.exception(), json.JSONDecodeError | ConnectionError):
        traceback.print_exc()
