"""Pure rules: the events that prove a delivery. A program emits one by calling itself, which
fails the transaction if anyone else tries it."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass

from planner.chains.solana.parse import from_base58
from planner.chains.solana.records import Mined
from planner.venues.cctp.ends import End
from planner.venues.cctp.message import Message

EVENT = bytes.fromhex("e445a52e51cb9a1d")
PAID_TAG = EVENT + bytes.fromhex("4b43e546a27e0047")
RECEIVED_TAG = EVENT + bytes.fromhex("e7442f4dadf19da6")
# MintAndWithdraw: the recipient, what it got, the mint and the fee.
PAID = struct.Struct("<16x32sQ32sQ")
# MessageReceived: the source's domain, the nonce and the sender. The body follows.
RECEIVED = struct.Struct("<48xI32s32s8x")


@dataclass(frozen=True)
class Delivered:
    # Among the transaction's inner instructions.
    place: int
    net: int
    fee: int


def delivered(tx: Mined, message: Message, end: End) -> Delivered | None:
    """A transaction can carry several, so only the last payment before the message counts."""
    wanted, latest = (message.recipient, from_base58(end.usdc.address), message.amount), None
    for place, (program, data) in enumerate(_calls(tx, end) if tx.meta.err is None else ()):
        if program == end.messenger and data.startswith(PAID_TAG) and len(data) == PAID.size:
            recipient, net, mint, fee = PAID.unpack(data)
            latest = Delivered(place, net, fee) if (recipient, mint, net + fee) == wanted else None
        elif program == end.transmitter and data.startswith(RECEIVED_TAG):
            if latest and _receives(data, message):
                return latest
            latest = None
    return None


def _calls(tx: Mined, end: End) -> Iterator[tuple[str, bytes]]:
    """Only the data of Circle's programs is decoded."""
    keys = tx.keys
    for group in sorted(tx.meta.inner_instructions or (), key=lambda each: each.index):
        for call in group.instructions:
            program = keys[call.program_id_index]
            is_circles = program in (end.messenger, end.transmitter)
            yield program, from_base58(call.data) if is_circles else b""


def _receives(data: bytes, message: Message) -> bool:
    named = (message.source_domain, message.nonce, message.messenger)
    return message.has_body(data[RECEIVED.size :]) and RECEIVED.unpack_from(data) == named
