"""Pure rules: the logs that prove a mint."""

from collections.abc import Sequence
from dataclasses import dataclass

from planner.chains.evm.abi.codec import decode, to_bytes, to_hex
from planner.chains.evm.abi.records import Log
from planner.venues.cctp import abi
from planner.venues.cctp.ends import End
from planner.venues.cctp.message import Message, as_word


@dataclass(frozen=True)
class Minted:
    log: Log
    fee: int


def received_query(destination: End, message: Message) -> dict[str, object]:
    topics = [abi.MESSAGE_RECEIVED, None, to_hex(message.nonce)]
    return {"address": destination.transmitter, "topics": topics}


def minted(logs: Sequence[Log], message: Message, destination: End) -> Minted | None:
    """A transaction can carry several mints, so only the last one before the message counts."""
    latest = None
    for log in logs:
        if abi.is_event(log, destination.messenger, abi.MINT_AND_WITHDRAW):
            latest = log
        elif abi.is_event(log, destination.transmitter, abi.MESSAGE_RECEIVED):
            if latest and _receives(log, message) and _pays(latest, message, destination):
                return Minted(latest, latest.word(1))
            latest = None
    return None


def _receives(log: Log, message: Message) -> bool:
    fields = decode(["uint32", "bytes32", "bytes"], to_bytes(log.data))
    if fields is None or log.topics[2:3] != (to_hex(message.nonce),):
        return False
    return message.has_body(fields[2]) and fields[:2] == (message.source_domain, message.messenger)


def _pays(log: Log, message: Message, destination: End) -> bool:
    parties = (to_hex(message.recipient), to_hex(as_word(destination.usdc.address)))
    return log.topics[1:] == parties and log.word(0) + log.word(1) == message.amount
