"""Looking for a plan's transactions: by what the wallet answered, and then by their events.

No request has a deadline. Time ends the watch for one only long after its plan can be signed.
"""

from collections.abc import Collection

from planner.chains.starknet.claims import UNDECIDED, review
from planner.chains.starknet.examine import examine
from planner.chains.starknet.node import StarknetNode
from planner.chains.starknet.records import Block
from planner.chains.starknet.requests import Expected, proof_of
from planner.context import Context
from planner.core.plan import LAPSE_MARGIN_SECONDS, Plan
from planner.core.search import Cursor, Doubt
from planner.interfaces.chains import PlanMovedError
from planner.store.plans import StoreTransaction

# How many blocks one pass reads: the first of these that does not hold too much.
SPANS = (5_000, 200, 10, 1)
MOST_RECEIPTS = 20
BLIND = Doubt(
    kind="blind",
    message="The network shows too many events like this plan's to read them all. Look in your "
    "wallet's history. If this one is there, give your agent its hash.",
)


async def search(context: Context, node: StarknetNode, plan: Plan) -> tuple[Plan, int]:
    chain_id = node.chain.id
    plan = await _follow_answers(context, node, plan)
    if not (exposures := plan.exposures_on(chain_id)):
        return plan, 0
    before, head = _footing(plan, chain_id), await node.latest()
    asked_in = min(each.block for each in exposures)
    after = await _start(node, plan.cursor_on(chain_id), asked_in, head)
    sought = {proof_of(each.steps[0]).events[0] for each in exposures}

    end, doubt = None, None
    if read := await _read(node, sought, after, head):
        end, hashes = read
        if left := head.number - end.number:
            words = f"The search for this plan's transactions has {left:,} blocks left to read."
            doubt = Doubt(kind="behind", message=words)
        for tx_hash in hashes:
            receipt = await node.receipt(tx_hash, listed=True)
            examined = (
                receipt and receipt.is_accepted and await examine(context, node, plan, receipt)
            )
            if not examined or examined.unverified == UNDECIDED:
                end, doubt = None, Doubt(kind="pending", message=UNDECIDED)
    else:
        doubt = BLIND

    def record(current: Plan, _store: StoreTransaction) -> None:
        if _footing(current, chain_id) != before:
            raise PlanMovedError
        current.set_doubt(chain_id, doubt)
        if end is None:
            return
        time = end.timestamp - LAPSE_MARGIN_SECONDS
        rewound = max(after, end.number) < asked_in
        cursor = Cursor(block=end.number, hash=end.block_hash, time=time, rewound=rewound)
        current.set_cursor(chain_id, cursor)
        if doubt is None:
            current.lapse_unsent(chain_id, time)

    return (await context.plans.update(plan.id, record))[0], head.number


def _footing(plan: Plan, chain_id: int) -> object:
    """A pass holds only if none of this changed while it ran."""
    return plan.cursor_on(chain_id), [(each.id, each.setback) for each in plan.attempts]


async def _follow_answers(context: Context, node: StarknetNode, plan: Plan) -> Plan:
    chain_id, shown = node.chain.id, dict[str, str | None]()
    for attempt in plan.attempts_on(chain_id):
        settled = {each.hash for each in plan.settlements}
        for tx_hash in dict.fromkeys([*attempt.hints, attempt.seen_hash]):
            if tx_hash is None or tx_hash in settled:
                continue
            shown.setdefault(attempt.id, None)
            if (receipt := await node.receipt(tx_hash)) and receipt.is_accepted:
                plan = (await examine(context, node, plan, receipt)).plan
            elif receipt and receipt.succeeded:
                shown[attempt.id] = tx_hash
    if not (shown or plan.unknown_wrapper):
        return plan

    def record(current: Plan, store: StoreTransaction) -> None:
        for attempt in (each for each in current.unresolved if each.id in shown):
            attempt.seen_hash = shown[attempt.id]
        review(current, store, chain_id)

    return (await context.plans.update(plan.id, record))[0]


async def _start(node: StarknetNode, cursor: Cursor, asked_in: int, head: Block) -> int:
    """The block after which to read."""
    if cursor.hash is not None:
        there = head if head.number == cursor.block else await node.block(cursor.block)
        if there.block_hash == cursor.hash:
            return cursor.block if cursor.rewound else max(cursor.block, asked_in)
    elif not cursor.rewound:
        return asked_in
    # Blocks were replaced, perhaps from before the request on.
    return min(asked_in, (await node.block("l1_accepted")).number)


async def _read(
    node: StarknetNode, sought: Collection[Expected], after: int, head: Block
) -> tuple[Block, list[str]] | None:
    """The block that was reached, and the transactions up to it that may be the plan's."""
    for span in SPANS:
        end = head if head.number <= after + span else await node.block(after + span)
        hashes: dict[str, None] = {}
        for each in sought:
            if (events := await node.events(each.emitter, each.keys, after, end)) is None:
                break
            hashes |= dict.fromkeys(it.transaction_hash for it in events if each.matches(it))
        else:
            if len(hashes) <= MOST_RECEIPTS:
                return end, list(hashes)
    return None
