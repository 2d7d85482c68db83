"""What kind of account an address is."""

from dataclasses import dataclass
from typing import Literal

from planner.chain.abi import Function, to_hex
from planner.chain.node import BlockTag, Node, RevertedError, tag
from planner.chain.records import Data
from planner.values import Call

GET_THRESHOLD = Function("getThreshold()")
EIP7702_PREFIX = "0xef0100"

# A smart account that is not yet deployed looks like a key.
AccountKind = Literal["key", "delegated", "safe", "contract"]


@dataclass(frozen=True)
class Account:
    kind: AccountKind
    # How many of a Safe's owners must sign.
    threshold: int = 1


async def read_account(node: Node, address: str, block: BlockTag = "latest") -> Account:
    code: str = await node.request(Data, "eth_getCode", address, tag(block))
    if code == "0x":
        return Account("key")
    if code.startswith(EIP7702_PREFIX):
        return Account("delegated")
    try:
        question = Call(to=address, data=to_hex(GET_THRESHOLD.encode()))
        answer = await node.call(question, address, block)
    except RevertedError:
        answer = b""
    threshold = GET_THRESHOLD.result(answer)
    return Account("safe", threshold) if threshold else Account("contract")
