"""One transaction, held against one plan.

One that failed has no events, so only the wallet's word ties it to a request, and a relayer may
send that request again. It is therefore a setback, and never the end of an attempt.
"""

from collections.abc import Sequence

from planner.chains.starknet.claims import NOT_ITS_OWN, Sighting, claim, search_again
from planner.chains.starknet.node import StarknetNode
from planner.chains.starknet.records import Event, Receipt
from planner.chains.starknet.requests import ReceiptReader
from planner.context import Context
from planner.core.plan import Plan
from planner.core.settlement import Settlement
from planner.interfaces.chains import Examined
from planner.store.plans import StoreTransaction
from planner.text import clean

NOT_IN_A_BLOCK = "It is not in a block yet. Report it again in a moment."
STILL_OPEN = "The wallet could still send the request, so Wetink goes on watching for it."
# A failure's text is a trace of calls, with the cause at its end.
CAUSE_LETTERS = 120


async def examine(
    context: Context, node: StarknetNode, plan: Plan, receipt: Receipt, *, reported: bool = False
) -> Examined:
    if not receipt.is_accepted:
        return Examined(plan, NOT_IN_A_BLOCK)
    chain, tx_hash = node.chain, receipt.transaction_hash

    def complete(settlement: Settlement, others: Sequence[Event]) -> Settlement:
        for name in plan.intent.leg_of(settlement.step).venue_names:
            if isinstance(venue := context.venues.get(name), ReceiptReader):
                settlement = venue.read_receipt(chain, settlement, others)
        return settlement

    block = await node.block(receipt.block_hash or "")
    seen = Sighting(chain.id, receipt, block, reported, node.now(), complete)

    def record(current: Plan, store: StoreTransaction) -> str | None:
        if not receipt.succeeded:
            why = f"It failed, and moved nothing: {_cause(context, current, receipt)}."
        elif (refused := claim(current, store, seen)) is None:
            return None
        else:
            why = "It does not show what was asked for." if refused == NOT_ITS_OWN else refused
        setback = f"The wallet answered with {tx_hash}. {why} {STILL_OPEN}"
        for attempt in current.attempts_on(chain.id):
            if (
                attempt.unresolved
                and attempt.hints[-1:] == [tx_hash]
                and attempt.setback != setback
            ):
                attempt.setback, attempt.seen_hash = setback, None
                current.record("setback", setback)
                search_again(current, chain.id)
        return refused if receipt.succeeded else why

    return Examined(*await context.plans.update(plan.id, record))


def _cause(context: Context, plan: Plan, receipt: Receipt) -> str:
    """A venue's `errors` are keyed by the text that its contracts fail with."""
    said, known = receipt.revert_reason, context.revert_words(plan.intent)
    plain = next((words for error, words in known.items() if error in said), None)
    return plain or f'the chain said "{clean(said[-CAUSE_LETTERS:], CAUSE_LETTERS)}"'
