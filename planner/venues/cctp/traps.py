"""The contract of Circle's that no config names, at which a payment would be lost."""

from planner.chains.evm.rpc.multicall import Read, read_all
from planner.chains.evm.rpc.node import Node
from planner.context import Context
from planner.core.intent import Intent
from planner.policy.receivers import lost_at
from planner.venues.cctp import abi


async def trap(_context: Context, node: Node, intent: Intent) -> str | None:
    if (messenger := node.chain.contracts.get("cctp_messenger")) is None:
        return None
    minter = Read(messenger, abi.LOCAL_MINTER)
    found = (await read_all(node, [minter])).get(minter)
    return lost_at("the minter contract of Circle's bridge") if found == intent.receiver else None
