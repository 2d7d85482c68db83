"""The contract of Circle's that no config names, at which a payment would be lost."""

from planner.chain.multicall import Read, read_all
from planner.chain.node import Node
from planner.venues.cctp import abi


async def trap_at(node: Node, address: str) -> str | None:
    if (messenger := node.chain.contracts.get("cctp_messenger")) is None:
        return None
    minter = Read(messenger, abi.LOCAL_MINTER)
    found = (await read_all(node, [minter])).get(minter)
    return "the minter contract of Circle's bridge" if found == address else None
