"""What a pass of the search reads first: a fresh head, and then the owner's state in it."""

import asyncio
from dataclasses import dataclass

from planner.chains.evm.abi.records import Block
from planner.chains.evm.rpc.accounts import read_account
from planner.chains.evm.rpc.node import Node
from planner.chains.rpc.failover import NodeError
from planner.core.head import AccountKind
from planner.core.search import Cursor


@dataclass(frozen=True)
class Opening:
    head: Block
    # From the owner's next nonce at the head, past those that are waiting to be mined.
    nonces: range | NodeError | None
    # The block that is now at the cursor's height, if the cursor has a hash to hold against it.
    start: Block | None
    # Only where a change was expected. Otherwise the pass reads it if the nonce has moved.
    account: AccountKind | None


async def read_opening(node: Node, owner: str, cursor: Cursor, *, changed: bool) -> Opening:
    head = await node.block()
    if head.number < cursor.block:
        head = await node.block(cursor.block)
    has_nonce = cursor.account not in ("safe", "contract")

    async def nonces() -> range | NodeError | None:
        try:
            return range(*await node.nonces(owner, head.number)) if has_nonce else None
        except NodeError as error:
            # The logs can still find what was mined.
            return error

    async def start() -> Block | None:
        if not cursor.hash:
            return None
        return head if cursor.block == head.number else await node.block(cursor.block)

    async def account() -> AccountKind | None:
        if cursor.account and not (changed and has_nonce):
            return None
        return (await read_account(node, owner, head.number)).kind

    return Opening(head, *await asyncio.gather(nonces(), start(), account()))
