"""The owner's own transaction: a plain call, or an EIP-7702 batch sent to their own address."""

from planner.chains.evm.abi.codec import to_bytes
from planner.chains.evm.abi.records import Receipt, Transaction
from planner.chains.evm.accounts.account_calls import decode_account_calls
from planner.chains.evm.accounts.executions import Execution


def unwrap(tx: Transaction, receipt: Receipt | None, owner: str) -> list[Execution]:
    if tx.sender != owner:
        return []
    batch = decode_account_calls(to_bytes(tx.input)) if tx.to == owner else None
    return [
        Execution(
            route="eip7702" if batch else "direct",
            calls=batch.calls if batch else (tx.call,),
            succeeded=bool(receipt.status) if receipt else None,
            logs=receipt.logs if receipt else (),
            fee=receipt.fee if receipt else None,
            lenient=bool(batch and batch.lenient),
        )
    ]
