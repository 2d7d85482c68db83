"""The standard for a ledger of many tokens."""

from planner.chains.evm.abi.codec import Function, decode, to_bytes, topic
from planner.chains.evm.abi.records import Log

BALANCE_OF_ID = Function("balanceOf(address,uint256)")
IS_OPERATOR = Function("isApprovedForAll(address,address)", "bool")
SET_OPERATOR = Function("setApprovalForAll(address,bool)")

# Both have the operator, the sender and the receiver as topics.
TRANSFER_SINGLE = topic("TransferSingle(address,address,address,uint256,uint256)")
TRANSFER_BATCH = topic("TransferBatch(address,address,address,uint256[],uint256[])")
OPERATOR_TOPIC = topic("ApprovalForAll(address,address,bool)")


def transferred(log: Log) -> list[tuple[int, int]]:
    """Each token id that the log moves, with its amount."""
    if log.topics[:1] == (TRANSFER_SINGLE,):
        return [(log.word(0), log.word(1))]
    if log.topics[:1] == (TRANSFER_BATCH,):
        ids, amounts = decode(["uint256[]", "uint256[]"], to_bytes(log.data)) or ((), ())
        return list(zip(ids, amounts, strict=False))
    return []
