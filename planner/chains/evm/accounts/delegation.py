"""MetaMask's DelegationManager (framework v1.3.0): added protection, and gas paid by a relayer."""

from planner.chains.evm.abi.codec import Function, checksum, decode, to_bytes
from planner.chains.evm.abi.records import Receipt, Transaction
from planner.chains.evm.accounts.account_calls import decode_mode
from planner.chains.evm.accounts.executions import Execution

MANAGER = "0xdb9B1e94B5b69Df7e401DDbedE43491141047dB3"
REDEEM = Function("redeemDelegations(bytes[],bytes32[],bytes[])")
# delegate, delegator, authority, caveats, salt, signature; from the leaf to the root.
DELEGATIONS = "(address,address,bytes32,(address,bytes,bytes)[],uint256,bytes)[]"


def unwrap(tx: Transaction, receipt: Receipt | None, owner: str) -> list[Execution]:
    found = REDEEM.arguments(to_bytes(tx.input)) if tx.to == MANAGER else None
    own_gas = tx.sender == owner
    # Anyone can send the manager a forged delegation, and have it revert.
    if found is None or (receipt and not receipt.status and not own_gas):
        return []
    batches = [
        batch
        for context, mode, data in zip(*found, strict=False)
        if _account(context, tx.sender) == owner and (batch := decode_mode(mode, data))
    ]
    if not batches:
        return []
    return [
        Execution(
            route="metamask_delegation",
            calls=tuple(call for batch in batches for call in batch.calls),
            succeeded=bool(receipt.status) if receipt else None,
            logs=receipt.logs if receipt else (),
            fee=receipt.fee if receipt and own_gas else 0,
            lenient=any(batch.lenient for batch in batches),
            # A relayer may be able to redeem the same delegation again.
            conclusive=own_gas,
        )
    ]


def _account(context: bytes, redeemer: str) -> str | None:
    """The account that makes the calls: the root delegator, or with no delegation the sender."""
    decoded = decode([DELEGATIONS], context)
    if decoded is None:
        return None
    return checksum(decoded[0][-1][1]) if decoded[0] else redeemer
