"""A burn that a contract made on Starknet, on the terms of a crossing."""

from planner.chains.starknet.felts import WORD_BYTES, byte_array, felt, from_byte_array, selector
from planner.chains.starknet.node import StarknetNode
from planner.chains.starknet.requests import Expected, expected
from planner.interfaces.venues import PendingRelay
from planner.venues.cctp import abi
from planner.venues.cctp.crossing import BurnTerms
from planner.venues.cctp.ends import End, end_of
from planner.venues.cctp.message import BURNER, MAX_FEE, SHORTEST_BYTES, VERSION, Message, as_word


def burn_event(source: End, terms: BurnTerms) -> Expected:
    """Of the message, only the words that hold its destination and its fee are fixed."""
    data = bytearray(SHORTEST_BYTES + len(abi.FORWARD_HOOK))
    start = b"".join(it.to_bytes(4) for it in (VERSION, source.cctp.domain, terms.domain))
    data[: len(start)] = start
    data[BURNER], data[MAX_FEE] = bytes.fromhex(terms.burner), terms.max_fee.to_bytes(32)
    fixed = {at // WORD_BYTES for at in (0, MAX_FEE.start, MAX_FEE.stop - 1)}
    count, *words = byte_array(bytes(data))
    wanted = [word if at in fixed else None for at, word in enumerate(words)]
    return expected(source.transmitter, "MessageSent", [], [count, *wanted])


async def read_burn(node: StarknetNode, relay: PendingRelay) -> tuple[Message, int, int]:
    burn, source = relay.sender, end_of(node.chain)
    assert burn.step.handoff is not None
    wanted = BurnTerms.model_validate(burn.step.handoff.notes)
    receipt = await node.receipt(burn.hash or "")
    kind = (felt(source.transmitter), (selector("MessageSent"),))
    events = enumerate(receipt.events if receipt else ())
    sent = [(at, it) for at, it in events if (it.from_address, it.keys) == kind]
    # Anyone can have the transmitter send any body; only the messenger's can mint.
    circles = (as_word(source.messenger), as_word(source.usdc.address))
    for place, (at, event) in enumerate(sent):
        message = Message(from_byte_array(event.data)[0])
        if at < (burn.log_index or 0) or len(message.data) < SHORTEST_BYTES:
            continue
        if BurnTerms.of(message) == wanted and (message.messenger, message.burn_token) == circles:
            return message, place, (await node.block(burn.block_hash)).timestamp
    raise LookupError
