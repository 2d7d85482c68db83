"""Looking on one EVM chain for a plan's calls: by the wallet's answers, and then by a pass."""

from collections import deque
from contextlib import suppress

from planner.chains.evm.accounts import entry_point, safe
from planner.chains.evm.verify.examine import examine
from planner.chains.evm.verify.log_scan import scan
from planner.chains.evm.verify.search_pass import Examined, SearchPass
from planner.chains.rpc.failover import NodeError
from planner.context import Context
from planner.core.plan import Plan
from planner.store.plans import StoreTransaction


class Search:
    def __init__(self, context: Context) -> None:
        self._context = context
        # Passes overlap, and a mined transaction need not be looked at twice.
        self._examined: Examined = deque(maxlen=1_000)

    async def run(self, plan: Plan, chain_id: int) -> tuple[Plan, int]:
        for attempt in [
            it for it in plan.unresolved if it.is_transaction and it.chain_id == chain_id
        ]:
            # Once we know the transaction, the wallet's other answers were names for it, or wrong.
            for tx_hash in [attempt.seen_hash] if attempt.seen_hash else attempt.hints:
                examined = await examine(self._context, plan, tx_hash, chain_id)
                plan = examined.plan
                if attempt.seen_hash and examined.sighting is None and not attempt.missing:
                    plan = await self._lost_sight(plan, attempt.id)
        if not plan.exposures_on(chain_id):
            return plan, 0
        head = await self._context.node(chain_id).block()
        plan = await SearchPass(self._context, self._examined, plan, chain_id, head).run()
        return plan, head.number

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
