"""A burn that a contract made on Starknet, on the terms of a crossing."""

from planner.chains.starknet.felts import felt, from_byte_array, selector
from planner.chains.starknet.node import StarknetNode
from planner.interfaces.venues import PendingRelay
from planner.venues.cctp.crossing import BurnTerms
from planner.venues.cctp.ends import end_of
from planner.venues.cctp.message import SHORTEST_BYTES, Message, as_word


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
