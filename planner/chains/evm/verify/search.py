"""Looking on one EVM chain for a plan's calls: by the wallet's answers, and then by a pass."""

from collections import deque
from contextlib import suppress

from planner.chains.evm.abi.records import FullBlock
from planner.chains.evm.accounts import entry_point, safe
from planner.chains.evm.verify.examine import examine, examine_mined
from planner.chains.evm.verify.log_scan import scan
from planner.chains.evm.verify.opening import read_opening
from planner.chains.evm.verify.search_pass import Examined, SearchPass
from planner.chains.rpc.failover import NodeError
from planner.context import Context
from planner.core.attempt import Attempt
from planner.core.plan import Plan
from planner.store.plans import StoreTransaction
from planner.tasks import ahead


class Search:
    def __init__(self, context: Context) -> None:
        self._context = context
        # Passes overlap, and a mined transaction need not be looked at twice.
        self._examined: Examined = deque(maxlen=1_000)

    async def run(self, plan: Plan, chain_id: int, changed_by: int | None) -> tuple[Plan, int]:
        if not plan.exposures_on(chain_id):
            return plan, 0
        node, owner = self._context.node(chain_id), plan.intent.owner
        cursor, attempts, changed = plan.cursor_on(chain_id), len(plan.attempts), bool(changed_by)
        with ahead(read_opening(node, owner, cursor, changed=changed)) as reading:
            asked = [it for it in plan.unresolved if it.is_transaction and it.chain_id == chain_id]
            if changed_by and not any(each.seen_hash or each.hints for each in asked):
                plan = await self._by_block(plan, chain_id, changed_by)
            plan = await self._by_answers(plan, chain_id, asked)
            if not plan.exposures_on(chain_id):
                return plan, 0
            opening = await reading
        # The pass must start from a head that is no older than anything in the plan.
        mined = [it.block_number for it in plan.settlements if it.step.chain_id == chain_id]
        moved = (plan.cursor_on(chain_id), len(plan.attempts)) != (cursor, attempts)
        if moved or opening.head.number < max(mined, default=0):
            opening = await read_opening(node, owner, plan.cursor_on(chain_id), changed=changed)
        plan = await SearchPass(self._context, self._examined, plan, chain_id, opening).run()
        return plan, opening.head.number

    async def _by_answers(self, plan: Plan, chain_id: int, asked: list[Attempt]) -> Plan:
        for attempt in asked:
            # Once we know the transaction, the wallet's other answers were names for it, or wrong.
            for tx_hash in [attempt.seen_hash] if attempt.seen_hash else attempt.hints:
                examined = await examine(self._context, plan, tx_hash, chain_id)
                plan = examined.plan
                if attempt.seen_hash and examined.sighting is None and not attempt.missing:
                    plan = await self._lost_sight(plan, attempt.id)
        return plan

    async def _by_block(self, plan: Plan, chain_id: int, number: int) -> Plan:
        """The owner's next transaction, if it is in that block. The pass would take five more
        round trips to find the same one by its nonce."""
        node, cursor = self._context.node(chain_id), plan.cursor_on(chain_id)
        if cursor.account not in ("key", "delegated") or cursor.nonce is None:
            return plan
        try:
            block = await node.request(FullBlock | None, "eth_getBlockByNumber", hex(number), True)
        except NodeError:
            return plan
        for tx in block.transactions if block else ():
            if (tx.sender, tx.nonce) == (plan.intent.owner, cursor.nonce):
                return (await examine_mined(self._context, plan, chain_id, tx, block)).plan
        return plan

    async def unalias(self, plan: Plan, alias: str, chain_id: int) -> str | None:
        """The transaction behind a safeTxHash or userOpHash, if it ran since the plan was made."""
        if known := next((each for each in plan.settlements if each.alias == alias), None):
            return known.hash
        if chain_id != plan.signing_chain_id:
            return None
        node, owner = self._context.node(chain_id), plan.intent.owner
        asked = [each.head_block for each in plan.attempts if each.chain_id == node.chain.id]
        if node.chain.id == plan.intent.chain_id:
            asked.append(plan.baseline.block)
        queries = [safe.log_query(owner), entry_point.log_query(owner)]
        with suppress(NodeError):
            head = await node.block()
            async for _, logs in scan(node, queries, min(asked, default=head.number), head.number):
                for log in logs:
                    if safe.safe_tx_hash(log) == alias:
                        return log.transaction_hash
        return None

    async def _lost_sight(self, plan: Plan, attempt_id: str) -> Plan:
        def record(current: Plan, _store: StoreTransaction) -> None:
            if (attempt := current.attempt(attempt_id)) and attempt.unresolved:
                attempt.missing = True
                current.record("transaction_missing", attempt.seen_hash or "")

        return (await self._context.plans.update(plan.id, record))[0]
