"""What an EVM chain shows of a relayed step, beyond the proof that its venue gives."""

from planner.chains.evm.rpc.node import Node
from planner.chains.evm.verify.receipt_details import balances_around
from planner.chains.evm.verify.settle import ReceiptDetails, with_balances
from planner.core.attempt import Attempt
from planner.core.settlement import Settlement
from planner.core.warnings import warning


async def has_reverted(node: Node, attempt: Attempt) -> bool:
    for tx_hash in attempt.hints:
        receipt = await node.receipt(tx_hash)
        if receipt and not receipt.status and receipt.block_number > attempt.head_block:
            return True
    return False


async def explained(node: Node, owner: str, arrival: Settlement) -> Settlement:
    step = arrival.step
    assert arrival.hash is not None
    around = ReceiptDetails(balances=await balances_around(node, owner, step, arrival.block_number))
    remarks = []
    tx = await node.transaction(arrival.hash)
    if tx and tx.sender == owner and (receipt := await node.receipt(arrival.hash)):
        gas = node.chain.native.show(receipt.fee, up=True)
        message = (
            f"The wallet sent the delivery itself, and paid {gas} for it on {node.chain.name}."
        )
        remarks.append(warning("finished_by_hand", "info", message))
    seen = tuple(with_balances(each, around) for each in arrival.observations)
    return arrival.model_copy(update={"observations": seen, "warnings": tuple(remarks)})
