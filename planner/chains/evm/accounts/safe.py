"""A Safe: executed by anyone, directly or through a relay contract, or by one of its modules."""

from collections.abc import Iterator, Sequence
from itertools import islice

from planner.chains.evm.abi.codec import Function, to_bytes, topic
from planner.chains.evm.abi.records import Log, Receipt, Transaction
from planner.chains.evm.accounts.account_calls import safe_calls
from planner.chains.evm.accounts.executions import Execution
from planner.values import Call

EXEC = Function(
    "execTransaction(address,uint256,bytes,uint8,uint256,uint256,uint256,address,address,bytes)"
)
EXEC_FROM_MODULE = Function("execTransactionFromModule(address,uint256,bytes,uint8)")
SUCCESS_TOPIC = topic("ExecutionSuccess(bytes32,uint256)")
FAILURE_TOPIC = topic("ExecutionFailure(bytes32,uint256)")
MODULE_SUCCESS_TOPIC = topic("ExecutionFromModuleSuccess(address)")

MOST_EMBEDDED = 16


def unwrap(tx: Transaction, receipt: Receipt | None, owner: str) -> list[Execution]:
    data = to_bytes(tx.input)
    direct = _calls(EXEC, data) if tx.to == owner else None
    if receipt is None:
        return [Execution("safe", direct, None)] if direct else []
    # With no event the Safe checked no signature and used no nonce: anyone can send that.
    results = (SUCCESS_TOPIC, FAILURE_TOPIC, MODULE_SUCCESS_TOPIC)
    events = [log for log in receipt.logs if log.address == owner and _topic(log) in results]
    if not events:
        return []
    event = events[-1]
    signed = _topic(event) != MODULE_SUCCESS_TOPIC
    calls = direct or tuple(call for each in _embedded(data) for call in each)
    if not calls:
        return []
    return [
        Execution(
            route="safe",
            calls=calls,
            succeeded=any(_topic(log) != FAILURE_TOPIC for log in ([event] if direct else events)),
            logs=receipt.logs,
            # The executor pays, unless the Safe refunds them in a token of its choice.
            fee=None if signed and _payment(event) else 0,
            # Nothing ties bytes inside a relay's calldata to what the Safe then ran.
            lenient=not direct,
            vouched=bool(direct),
            conclusive=bool(direct),
            alias=safe_tx_hash(event) if signed else None,
        )
    ]


def log_query(owner: str) -> dict[str, object]:
    """Finds the Safe's executions, failed ones included."""
    return {"address": owner, "topics": [[SUCCESS_TOPIC, FAILURE_TOPIC]]}


def safe_tx_hash(event: Log) -> str:
    """Indexed from v1.4.0 on; in the data before that."""
    return event.topics[1] if len(event.topics) > 1 else f"0x{event.word(0):064x}"


def _payment(event: Log) -> int:
    return event.word(0 if len(event.topics) > 1 else 1)


def _topic(log: Log) -> str | None:
    return log.topics[0] if log.topics else None


def _embedded(data: bytes) -> Iterator[Sequence[Call]]:
    for function in (EXEC, EXEC_FROM_MODULE):
        for start in islice(_positions(data, function.selector), MOST_EMBEDDED):
            yield _calls(function, data[start:]) or ()


def _positions(data: bytes, selector: bytes) -> Iterator[int]:
    position = -1
    while (position := data.find(selector, position + 1)) >= 0:
        yield position


def _calls(function: Function, data: bytes) -> tuple[Call, ...] | None:
    found = function.arguments(data)
    return safe_calls(*found[:4]) if found else None
