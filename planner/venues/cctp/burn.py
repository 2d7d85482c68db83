"""A burn's calldata, and the message that it emitted."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from planner.chains.evm.abi.codec import decode, to_bytes
from planner.chains.evm.abi.records import Log
from planner.core.settlement import Settlement
from planner.venues.cctp import abi
from planner.venues.cctp.ends import End
from planner.venues.cctp.message import SHORTEST_BYTES, Message, as_word


class Burn(NamedTuple):
    """The messenger's arguments, in their order."""

    amount: int
    domain: int
    recipient: bytes
    token: str
    caller: bytes
    max_fee: int
    threshold: int
    hook: bytes = b""

    def encode(self) -> bytes:
        return abi.BURN.encode(*self) if self.hook else abi.PLAIN_BURN.encode(*self[:-1])

    @classmethod
    def decode(cls, data: bytes) -> Self:
        arguments = abi.BURN.arguments(data) or abi.PLAIN_BURN.arguments(data)
        assert arguments is not None
        return cls(*arguments)


def emitted(logs: Sequence[Log], mined: Settlement, owner: str, source: End) -> tuple[Message, int]:
    """The burn's message, and its place among all those of its transaction."""
    assert mined.log_index is not None
    burn = Burn.decode(to_bytes(mined.step.call.data))
    wanted = (burn.amount, burn.domain, burn.recipient, as_word(burn.token), burn.max_fee)
    sent = [log for log in logs if abi.is_event(log, source.transmitter, abi.MESSAGE_SENT)]
    for place, log in enumerate(sent):
        (data,) = decode(["bytes"], to_bytes(log.data)) or (b"",)
        if log.log_index < mined.log_index or len(data) < SHORTEST_BYTES:
            continue
        m = Message(data)
        found = (m.amount, m.destination_domain, m.recipient, m.burn_token, m.max_fee)
        # Anyone can have the transmitter send any body; only the messenger's can mint.
        if (found, m.burner, m.messenger) == (wanted, as_word(owner), as_word(source.messenger)):
            return m, place
    raise LookupError
