"""Pure rules: the message that a burn emitted, and the logs that prove its mint."""

from collections.abc import Sequence
from dataclasses import dataclass

from planner.chains.evm.abi.codec import decode, to_bytes, to_hex
from planner.chains.evm.abi.records import Log
from planner.core.settlement import Settlement
from planner.venues.cctp import abi
from planner.venues.cctp.message import SHORTEST_BYTES, Message, as_word
from planner.venues.cctp.route import End


@dataclass(frozen=True)
class Minted:
    log: Log
    fee: int


def emitted(logs: Sequence[Log], burn: Settlement, owner: str, source: End) -> tuple[Message, int]:
    """The burn's message, and its place among all those of its transaction."""
    arguments = abi.BURN.arguments(to_bytes(burn.step.call.data))
    assert arguments is not None
    assert burn.log_index is not None
    amount, domain, recipient, token, _, max_fee, _, _ = arguments
    wanted = (amount, domain, recipient, as_word(token), max_fee, as_word(owner))
    sent = [log for log in logs if _is(log, source.transmitter, abi.MESSAGE_SENT)]
    for place, log in enumerate(sent):
        (data,) = decode(["bytes"], to_bytes(log.data)) or (b"",)
        if log.log_index < burn.log_index or len(data) < SHORTEST_BYTES:
            continue
        m = Message(data)
        found = (m.amount, m.destination_domain, as_word(m.recipient), m.burn_token, m.max_fee)
        # Anyone can have the transmitter send any body; only the messenger's can mint.
        if (*found, m.burner) == wanted and m.messenger == as_word(source.messenger):
            return m, place
    raise LookupError


def received_query(destination: End, message: Message) -> dict[str, object]:
    topics = [abi.MESSAGE_RECEIVED, None, to_hex(message.nonce)]
    return {"address": destination.transmitter, "topics": topics}


def minted(logs: Sequence[Log], message: Message, destination: End) -> Minted | None:
    """A transaction can carry several mints, so only the last one before the message counts."""
    latest = None
    for log in logs:
        if _is(log, destination.messenger, abi.MINT_AND_WITHDRAW):
            latest = log
        elif _is(log, destination.transmitter, abi.MESSAGE_RECEIVED):
            if latest and _receives(log, message) and _pays(latest, message, destination):
                return Minted(latest, latest.word(1))
            latest = None
    return None


def _receives(log: Log, message: Message) -> bool:
    fields = decode(["uint32", "bytes32", "bytes"], to_bytes(log.data))
    if fields is None or log.topics[2:3] != (to_hex(message.nonce),):
        return False
    # A fresh attestation changes the expiry, so the fields that Circle fills in are left out.
    same_body = message.with_body(fields[2]).as_emitted() == message.as_emitted()
    return same_body and fields[:2] == (message.source_domain, message.messenger)


def _pays(log: Log, message: Message, destination: End) -> bool:
    parties = (to_hex(as_word(message.recipient)), to_hex(as_word(destination.usdc.address)))
    return log.topics[1:] == parties and log.word(0) + log.word(1) == message.amount


def _is(log: Log, emitter: str, topic: str) -> bool:
    return log.address == emitter and log.topics[:1] == (topic,)
