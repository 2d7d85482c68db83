"""Unwrapping: one module for each way in which an account gets its calls on chain.

Calldata is anyone's to write. So each route also asks for what only the owner could have caused:
their own signature on the transaction, or a log from the contract that checked their authority.
"""

from planner.chains.evm.abi.records import Receipt, Transaction
from planner.chains.evm.accounts import delegation, entry_point, own_key, safe
from planner.chains.evm.accounts.executions import Execution


def executions(tx: Transaction, receipt: Receipt | None, owner: str) -> list[Execution]:
    for unwrap in (entry_point.unwrap, delegation.unwrap, safe.unwrap):
        if found := unwrap(tx, receipt, owner):
            return found
    return own_key.unwrap(tx, receipt, owner)
