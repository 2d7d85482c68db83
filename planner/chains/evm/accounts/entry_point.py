"""ERC-4337. A bundle succeeds even when an operation fails, and holds other people's too."""

from collections.abc import Iterator, Sequence

from planner.chains.evm.abi.codec import Function, address_topic, checksum, to_bytes, topic
from planner.chains.evm.abi.records import Log, Receipt, Transaction
from planner.chains.evm.accounts.account_calls import decode_account_calls
from planner.chains.evm.accounts.executions import Execution
from planner.values import ZERO_ADDRESS

ENTRY_POINTS = (
    "0x5FF137D4b0FDCD49DcA30c7CF57E578a026d2789",  # v0.6
    "0x0000000071727De22E5E9d8BAf0edAc6f37da032",  # v0.7
    "0x4337084D9E255Ff0702461CF8895CE9E3b5Ff108",  # v0.8
    "0x433709009B8330FDa32311DF1C2AFA402eD8D009",  # v0.9
)
# In both layouts an operation begins with sender, nonce, initCode and callData.
HANDLE_OPS_V06 = Function(
    "handleOps((address,uint256,bytes,bytes,uint256,uint256,uint256,uint256,uint256,bytes,bytes)[],"
    "address)"
)
HANDLE_OPS = Function(
    "handleOps((address,uint256,bytes,bytes,bytes32,uint256,bytes32,bytes,bytes)[],address)"
)
OPERATION_TOPIC = topic("UserOperationEvent(bytes32,address,address,uint256,bool,uint256,uint256)")
BEFORE_EXECUTION_TOPIC = topic("BeforeExecution()")


def unwrap(tx: Transaction, receipt: Receipt | None, owner: str) -> list[Execution]:
    if tx.to not in ENTRY_POINTS:
        return []
    data = to_bytes(tx.input)
    bundle = HANDLE_OPS.arguments(data) or HANDLE_OPS_V06.arguments(data) or ((),)
    ours = {
        nonce: batch
        for sender, nonce, _init_code, call_data, *_ in bundle[0]
        if checksum(sender) == owner and (batch := decode_account_calls(call_data))
    }
    if receipt is None:
        return [Execution("erc4337", batch.calls, None) for batch in ours.values()]
    return [
        Execution(
            route="erc4337",
            calls=batch.calls,
            succeeded=bool(event.word(1)),
            logs=logs,
            fee=event.word(2) if event.topics[3] == address_topic(ZERO_ADDRESS) else 0,
            lenient=batch.lenient,
            alias=event.topics[1],
        )
        for event, logs in _operations(receipt.logs, tx.to)
        if event.topics[2] == address_topic(owner) and (batch := ours.get(event.word(0)))
    ]


def log_query(owner: str) -> dict[str, object]:
    """Finds the owner's operations, failed ones included."""
    return {"address": ENTRY_POINTS, "topics": [OPERATION_TOPIC, None, address_topic(owner)]}


def _operations(logs: Sequence[Log], entry_point: str) -> Iterator[tuple[Log, tuple[Log, ...]]]:
    """Each operation's event, with the logs since the event before it."""
    start = 0
    for index, log in enumerate(logs):
        if log.address != entry_point:
            continue
        if log.topics[:1] == (OPERATION_TOPIC,) and len(log.topics) == 4:
            yield log, tuple(logs[start:index])
            start = index + 1
        elif log.topics == (BEFORE_EXECUTION_TOPIC,):
            start = index + 1
