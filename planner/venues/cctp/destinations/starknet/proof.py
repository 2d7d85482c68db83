"""Pure rules: the events that prove a mint."""

from collections.abc import Sequence
from dataclasses import dataclass

from planner.chains.starknet.felts import byte_array, from_byte_array, from_u256, u256
from planner.chains.starknet.records import Event
from planner.chains.starknet.requests import Expected, expected
from planner.venues.cctp.ends import End
from planner.venues.cctp.message import HEADER_BYTES, Message


@dataclass(frozen=True)
class Minted:
    # Among the transaction's events.
    place: int
    net: int
    fee: int


def received(end: End, message: Message) -> Expected:
    """By any caller, at any finality. The body is left open, since its expiry can be renewed."""
    nonce, sender = (u256(int.from_bytes(it)) for it in (message.nonce, message.messenger))
    body = [None] * len(byte_array(message.data[HEADER_BYTES:]))
    data = [message.source_domain, *sender, *body]
    return expected(end.transmitter, "MessageReceived", [None, *nonce, None], data)


def minted(events: Sequence[Event], message: Message, end: End) -> Minted | None:
    """A transaction can carry several mints, so only the last one before the message counts."""
    parties = (int.from_bytes(message.recipient), end.usdc.address)
    pays, latest = expected(end.messenger, "MintAndWithdraw", parties, [None] * 4), None
    receives = received(end, message)
    for place, event in enumerate(events):
        if pays.matches(event):
            latest = Minted(place, from_u256(event.data[:2]), from_u256(event.data[2:]))
        elif receives.matches(event) and message.has_body(from_byte_array(event.data[3:])[0]):
            return latest if latest and latest.net + latest.fee == message.amount else None
    return None
