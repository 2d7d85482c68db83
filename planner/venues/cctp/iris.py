"""Circle's attestation service. Its replies are hints, which the chains then confirm or not."""

from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any

from pydantic import Field

from planner.chains.rpc.failover import FailoverNode
from planner.http.services import ServiceError
from planner.products.cash_out.bridge import MOST_BPS, BridgeFees
from planner.products.cash_out.intents import Speed
from planner.values import Record, ServiceDecimal
from planner.venues.cctp.abi import THRESHOLDS
from planner.venues.cctp.settings import cctp_of

NOT_FOUND, TOO_MANY_REQUESTS = 404, 429
# Going over its rate limit blocks the caller for this long.
BLOCK_SECONDS = 5 * 60


class _ForwardFee(Record):
    high: int = Field(ge=0, lt=10**12)


class _FeeRow(Record):
    finality_threshold: int
    # In basis points, and often fractional.
    minimum_fee: ServiceDecimal = Field(ge=0, le=MOST_BPS, decimal_places=18)
    # A speed that is not forwarded is not on offer, and must not spoil the other.
    forward_fee: _ForwardFee | None = None


class _Allowance(Record):
    # In whole USDC.
    allowance: ServiceDecimal = Field(lt=10**15, decimal_places=18)


class Reply(Record):
    status: str = ""
    message: str | None = None
    attestation: str | None = None
    delay_reason: str | None = None
    forward_state: str | None = None
    forward_tx_hash: str | None = None


class _Replies(Record):
    messages: list[Reply]


class Iris:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._blocked: tuple[float, ServiceError] | None = None

    async def fees_by_speed(
        self,
        source: FailoverNode[Any],
        to_domain: int,
        *,
        forwarded: bool,
        opens_account: bool = False,
    ) -> dict[Speed, BridgeFees]:
        cctp = cctp_of(source.chain)
        assert cctp is not None
        path = f"/v2/burn/USDC/fees/{cctp.domain}/{to_domain}"
        asked = {"forward": forwarded, "includeRecipientSetup": opens_account}
        query = {name: "true" for name, wanted in asked.items() if wanted}
        rows = await self._ask(source, list[_FeeRow], path, query=query)
        times: dict[Speed, int | None] = {
            "fast": cctp.fast_seconds,
            "standard": cctp.standard_seconds,
        }
        return {
            speed: BridgeFees(
                speed,
                Fraction(row.minimum_fee),
                row.forward_fee.high if forwarded else 0,
                seconds,
                opens_account,
            )
            for speed, seconds in times.items()
            for row in rows
            if seconds is not None
            and (row.forward_fee is not None or not forwarded)
            and row.finality_threshold == THRESHOLDS[speed]
        }

    async def fast_allowance(self, source: FailoverNode[Any]) -> Decimal | None:
        try:
            reply: _Allowance = await self._ask(source, _Allowance, "/v2/fastBurn/USDC/allowance")
        except ServiceError:
            return None
        return reply.allowance

    async def messages(self, source: FailoverNode[Any], domain: int, tx_hash: str) -> list[Reply]:
        """In the order of their logs; none until it has indexed the transaction."""
        path, query = f"/v2/messages/{domain}", {"transactionHash": tx_hash}
        try:
            replies: _Replies = await self._ask(source, _Replies, path, query=query)
        except ServiceError as error:
            if error.status == NOT_FOUND:
                return []
            raise
        return replies.messages

    async def reattest(self, source: FailoverNode[Any], nonce: bytes) -> None:
        await self._ask(source, object, f"/v2/reattest/0x{nonce.hex()}", method="POST")

    async def _ask(
        self, source: FailoverNode[Any], shape: object, path: str, **request: Any
    ) -> Any:
        if self._blocked and self._clock() < self._blocked[0]:
            raise self._blocked[1].with_traceback(None)
        try:
            return await source.services.ask("attestation", shape, path=path, **request)
        except ServiceError as error:
            if error.status == TOO_MANY_REQUESTS:
                error.hint = "It is left alone for five minutes. Try again then."
                self._blocked = (self._clock() + BLOCK_SECONDS, error)
            raise
