"""An order's fills as the chain proves them. What the operator reports only says where to look."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from planner.chains.evm.abi.codec import address_topic, to_bytes
from planner.chains.evm.abi.records import Log, Receipt
from planner.chains.evm.rpc.multicall import Read, read_all
from planner.chains.evm.rpc.node import Node
from planner.chains.evm.verify.log_scan import overlap, scan
from planner.chains.evm.verify.receipt_warnings import limit_remarks
from planner.core.attempt import Attempt
from planner.core.build import Fee
from planner.core.effects import Observation
from planner.core.settlement import Settlement
from planner.core.step import Effect, LogFilter
from planner.venues.polymarket import abi
from planner.venues.polymarket.build import messages
from planner.venues.polymarket.build.amounts import LOT
from planner.venues.polymarket.contracts import Contracts
from planner.venues.polymarket.intents import OrderIntent

MOST_HINTS = 10


@dataclass(frozen=True)
class Fills:
    new: Sequence[Settlement]
    # With the earlier ones.
    shares: int
    complete: bool
    # Complete, or short by less than the smallest step of an order.
    whole: bool
    # Whether the exchange's own count shows nothing that these do not.
    all_found: bool
    searched_block: int


class FillFinder:
    def __init__(self, node: Node, intent: OrderIntent, attempt: Attempt) -> None:
        self._node, self._intent, self._attempt = node, intent, attempt
        self._step = attempt.steps[0]
        assert self._step.message is not None
        self._id = self._step.message.reference
        self._gives = int(messages.order_fields(self._step.message.typed_data)["makerAmount"])
        # In a route, the cash is known only once the order is signed.
        self._size = self._gives if intent.in_cash else intent.size
        topics = (abi.ORDER_FILLED, self._id, address_topic(intent.wallet), None)
        self._witness = LogFilter(emitter=self._step.call.to, topics=topics)

    async def find(self, known: Sequence[Settlement], hints: Iterable[str], searched: int) -> Fills:
        status = Read(self._step.call.to, abi.ORDER_STATUS, (to_bytes(self._id),))
        readings = await read_all(self._node, [status])
        (filled, remaining), head = readings[status], readings.head.number
        given = self._gives - remaining if filled or remaining else 0
        found = list(known)

        async def prove(hashes: Iterable[str | None]) -> None:
            for tx_hash in dict.fromkeys(hashes):
                is_new = tx_hash and all(each.hash != tx_hash for each in found)
                if is_new and tx_hash and (receipt := await self._node.success(tx_hash)):
                    logs = filter(self._witness.matches, receipt.logs)
                    found.extend(self._settlement(tx_hash, receipt, log) for log in logs)

        def is_short() -> bool:
            return sum(map(self._given, found)) < given

        if is_short():
            await prove([it for it in hints if re.fullmatch("0x[0-9a-f]{64}", it)][-MOST_HINTS:])
        if is_short():
            first = max(self._attempt.head_block, searched - overlap(self._node))
            query: dict[str, object] = {
                "address": self._witness.emitter,
                "topics": self._witness.topics,
            }
            async for last, logs in scan(self._node, [query], first, head):
                await prove(log.transaction_hash for log in logs)
                searched = last
        if not is_short():
            searched = head
        elif searched >= head:
            # A node was behind, and its logs left a fill out.
            searched = self._attempt.head_block
        shares = sum(
            seen.amount or 0 for it in found for seen in it.observations if seen.effect.token.id
        )
        complete = filled or (not self._intent.in_cash and shares >= self._size)
        whole = complete or self._size - (given if self._intent.in_cash else shares) < LOT
        return Fills(found[len(known) :], shares, complete, whole, not is_short(), searched)

    def _given(self, fill: Settlement) -> int:
        fee = sum(each.amount for each in fill.fees) if self._intent.action == "buy" else 0
        return (fill.observations[0].amount or 0) - fee

    def _settlement(self, tx_hash: str, receipt: Receipt, log: Log) -> Settlement:
        intent, (gave, got, fee) = self._intent, (log.word(at) for at in (2, 3, 4))
        buys = intent.action == "buy"
        amounts = (gave + fee, got) if buys else (gave, got - fee)
        part = Fraction(got if buys and not intent.in_cash else gave, self._size)
        seen = tuple(
            Observation(effect=_part_of(effect, part), amount=amount, log_index=log.log_index)
            for effect, amount in zip(self._step.effects, amounts, strict=True)
        )
        pusd = Contracts(self._node.chain).pusd
        fees = [Fee(name="taker_fee", label="Polymarket's fee", token=pusd, amount=fee)]
        return Settlement(
            step=self._step,
            attempt_id=self._attempt.id,
            result="succeeded",
            hash=tx_hash,
            log_index=log.log_index,
            block_number=receipt.block_number,
            block_hash=receipt.block_hash,
            route="operator",
            gas_paid=0,
            observations=seen,
            warnings=tuple(limit_remarks([each for each in seen if _is_far_out(each)])),
            fees=tuple(fees) if fee else (),
        )


def _part_of(effect: Effect, part: Fraction) -> Effect:
    """What a fill of this part of the order was promised."""
    rounding = math.floor if effect.kind == "receive" else math.ceil
    limit, expected = (rounding(each * part) for each in (effect.limit, effect.expected))
    return effect.model_copy(update={"limit": limit, "expected": expected, "note": None})


def _is_far_out(seen: Observation) -> bool:
    """The operator rounds each fill's fee to a hundred-thousandth."""
    return abs((seen.amount or 0) - seen.effect.limit) > 10
