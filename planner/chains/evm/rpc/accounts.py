"""What kind of account an address is."""

from planner.chains.evm.abi.codec import Function, to_hex
from planner.chains.evm.abi.records import Data
from planner.chains.evm.rpc.node import BlockTag, Node, RevertedError, tag
from planner.core.head import Account
from planner.values import Call

GET_THRESHOLD = Function("getThreshold()")
EIP7702_PREFIX = "0xef0100"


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
