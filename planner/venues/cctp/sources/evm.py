"""A burn that the owner made on an EVM chain."""

from planner.chains.evm.rpc.node import Node
from planner.interfaces.venues import PendingRelay
from planner.venues.cctp.burn import emitted
from planner.venues.cctp.ends import end_of
from planner.venues.cctp.message import Message


async def read_burn(node: Node, relay: PendingRelay) -> tuple[Message, int, int]:
    burn = relay.sender
    receipt = await node.receipt(burn.hash or "")
    logs = receipt.logs if receipt else ()
    message, place = emitted(logs, burn, relay.intent.owner, end_of(node.chain))
    return message, place, (await node.block(burn.block_number)).timestamp
