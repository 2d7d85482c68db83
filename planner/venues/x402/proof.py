"""Whether an authorisation was paid, by the token's word alone. The seller's is never read."""

from dataclasses import dataclass
from typing import Literal

from planner.chains.evm.abi.codec import address_topic, to_bytes
from planner.chains.evm.abi.records import Log
from planner.chains.evm.rpc.multicall import Read, read_all
from planner.chains.evm.rpc.node import Node
from planner.chains.evm.verify.log_scan import overlap, scan
from planner.chains.evm.verify.receipt_details import balances_around
from planner.chains.evm.verify.settle import ReceiptDetails, with_balances
from planner.core.attempt import Attempt
from planner.core.effects import observe
from planner.core.plan import LAPSE_MARGIN_SECONDS
from planner.core.settlement import Settlement
from planner.venues.x402.authorization import CANCELED, STATE, USED

# "unread": the token says that it is used or cancelled, and the log has yet to be found.
# "displaced": the owner signed another transfer with the same nonce, and that one ran.
Finding = Literal["open", "unread", "paid", "expired", "cancelled", "displaced"]


@dataclass(frozen=True)
class Proof:
    finding: Finding
    # The block that shows it. For "unread", how far the logs have been searched.
    block: int = 0
    settlement: Settlement | None = None


async def read_proof(node: Node, owner: str, attempt: Attempt, searched: int) -> Proof:
    step = attempt.steps[0]
    assert step.message is not None
    token, nonce = step.call.to, step.message.reference
    state = Read(token, STATE, (owner, to_bytes(nonce)))
    # One call, so that the state and the time are those of one block.
    readings = await read_all(node, [state])
    head = readings.head
    if not readings[state]:
        over = head.timestamp >= attempt.lapses_at + LAPSE_MARGIN_SECONDS
        return Proof("expired" if over else "open", head.number)

    topics = [[USED, CANCELED], address_topic(owner), nonce]
    first = max(0, max(attempt.head_block, searched) - overlap(node))
    async for last, logs in scan(node, [{"address": token, "topics": topics}], first, head.number):
        if logs:
            return await _from_log(node, owner, attempt, logs[0])
        searched = last
    # The log exists, so a search that reaches the head without it must start again.
    return Proof("unread", searched if searched < head.number else 0)


async def _from_log(node: Node, owner: str, attempt: Attempt, log: Log) -> Proof:
    step = attempt.steps[0]
    receipt = await node.success(log.transaction_hash or "")
    of_token = [it for it in receipt.logs if it.address == step.call.to] if receipt else []
    place = next((at for at, it in enumerate(of_token) if it.topics == log.topics), None)
    if receipt is None or place is None:
        return Proof("unread")
    if log.topics[0] == CANCELED:
        return Proof("cancelled", receipt.block_number)
    # Only the token's next log: one transaction may settle several like payments.
    [seen] = observe(step.effects, of_token[place + 1 : place + 2])
    if seen.amount != seen.effect.limit:
        return Proof("displaced", receipt.block_number)
    around = ReceiptDetails(balances=await balances_around(node, owner, step, receipt.block_number))
    settlement = Settlement(
        step=step,
        attempt_id=attempt.id,
        result="succeeded",
        hash=log.transaction_hash,
        log_index=of_token[place].log_index,
        block_number=receipt.block_number,
        block_hash=receipt.block_hash,
        route="relayer",
        gas_paid=0,
        observations=(with_balances(seen, around),),
    )
    return Proof("paid", receipt.block_number, settlement)
