"""Looking for every call of a plan that has left Wetink, whatever its record says of it."""

from collections import deque
from contextlib import suppress

from planner.chains.evm.accounts import entry_point, safe
from planner.chains.evm.rpc.node import NodeError
from planner.chains.evm.verify.examine import examine
from planner.chains.evm.verify.log_scan import scan
from planner.chains.evm.verify.search_pass import Examined, PlanMovedError, SearchPass
from planner.context import Context
from planner.core.plan import Plan
from planner.core.search import Doubt
from planner.store.plans import StoreTransaction


class Search:
    def __init__(self, context: Context) -> None:
        self._context = context
        # Passes overlap, and a mined transaction need not be looked at twice.
        self._examined: Examined = deque(maxlen=1_000)

    async def advance(self, plan: Plan) -> tuple[Plan, int]:
        """The plan, and the head that was searched towards. A node's failure is raised."""
        with suppress(PlanMovedError):
            return await self._advance(plan)
        return await self._advance(await self._context.plans.get(plan.id))

    async def _advance(self, plan: Plan) -> tuple[Plan, int]:
        for attempt in [each for each in plan.unresolved if each.is_transaction]:
            # Once we know the transaction, the wallet's other answers were names for it, or wrong.
            for tx_hash in [attempt.seen_hash] if attempt.seen_hash else attempt.hints:
                examined = await examine(self._context, plan, tx_hash)
                plan = examined.plan
                if attempt.seen_hash and examined.sighting is None and not attempt.missing:
                    plan = await self._lost_sight(plan, attempt.id)
        if not plan.exposures:
            return plan, 0
        head = await self._context.node(plan.intent.chain_id).block()
        plan = await SearchPass(self._context, self._examined, plan, head).run()
        return await self._note_twin(plan), head.number

    async def _note_twin(self, plan: Plan) -> Plan:
        """No rebuild runs while a request is open, so nothing else would tell of it."""
        asked = next((each for each in plan.waiting if each.moves_money), None)
        if asked is None:
            return plan
        twin = await self._context.plans.look(lambda store: store.twin_sent(plan, asked))
        if twin == plan.twin_sent:
            return plan

        def record(current: Plan, _store: StoreTransaction) -> None:
            current.twin_sent = twin

        return (await self._context.plans.update(plan.id, record))[0]

    async def note_failure(self, plan_id: str, cause: str) -> Plan:
        def record(current: Plan, _store: StoreTransaction) -> None:
            if current.exposed:
                current.doubt = Doubt(kind="failed", message=cause)

        return (await self._context.plans.update(plan_id, record))[0]

    async def unalias(self, plan: Plan, alias: str) -> str | None:
        """The transaction behind a safeTxHash or userOpHash, if it ran since the plan was made."""
        if known := next((each for each in plan.settlements if each.alias == alias), None):
            return known.hash
        node, owner = self._context.node(plan.intent.chain_id), plan.intent.owner
        queries = [safe.log_query(owner), entry_point.log_query(owner)]
        with suppress(NodeError):
            head = await node.block()
            async for _, logs in scan(node, queries, plan.baseline.block, head.number):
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
