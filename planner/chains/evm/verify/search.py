"""Looking for every call of a plan that has left Wetink, whatever its record says of it."""

from collections import deque
from collections.abc import Mapping
from contextlib import suppress

from planner.chains.evm.accounts import entry_point, safe
from planner.chains.evm.rpc.node import NodeError
from planner.chains.evm.verify.examine import examine
from planner.chains.evm.verify.log_scan import scan
from planner.chains.evm.verify.search_pass import Examined, PlanMovedError, SearchPass
from planner.context import Context
from planner.core.plan import Plan
from planner.core.search import Doubt
from planner.errors import WetinkError
from planner.store.plans import StoreTransaction


class Search:
    def __init__(self, context: Context) -> None:
        self._context = context
        # Passes overlap, and a mined transaction need not be looked at twice.
        self._examined: Examined = deque(maxlen=1_000)

    async def advance(self, plan: Plan, failed: Mapping[int, WetinkError]) -> tuple[Plan, int]:
        """The plan, and the head that the chain to be signed on was searched towards.

        A node's failure is noted, and raised once the other chains have been searched. So is each
        of `failed`, whose chains cannot be searched since a reorg there would go unnoticed.
        """
        signing, searched, failure = plan.signing_chain_id, 0, next(iter(failed.values()), None)
        # A plan holds one doubt, and the signing chain's leads. Cleared first, it makes room.
        for chain_id in sorted(plan.chain_ids, key=lambda at: at != signing):
            try:
                if chain_id in failed:
                    raise failed[chain_id]
                plan, head = await self._advance_on(plan, chain_id)
                searched = head if chain_id == signing else searched
            except WetinkError as error:
                plan, failure = await self.note_failure(plan.id, error.message, chain_id), error
        if failure:
            raise failure
        return await self._note_twin(plan), searched

    async def _advance_on(self, plan: Plan, chain_id: int) -> tuple[Plan, int]:
        with suppress(PlanMovedError):
            return await self._pass(plan, chain_id)
        return await self._pass(await self._context.plans.get(plan.id), chain_id)

    async def _pass(self, plan: Plan, chain_id: int) -> tuple[Plan, int]:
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

    async def note_failure(self, plan_id: str, cause: str, chain_id: int | None = None) -> Plan:
        """With no chain given, none of them is known to have been searched."""

        def record(current: Plan, _store: StoreTransaction) -> None:
            for each in current.exposures:
                if each.moves_money and chain_id in (None, each.chain_id):
                    current.set_doubt(each.chain_id, Doubt(kind="failed", message=cause))

        return (await self._context.plans.update(plan_id, record))[0]

    async def unalias(self, plan: Plan, alias: str) -> str | None:
        """The transaction behind a safeTxHash or userOpHash, if it ran since the plan was made."""
        if known := next((each for each in plan.settlements if each.alias == alias), None):
            return known.hash
        node, owner = self._context.node(plan.signing_chain_id), plan.intent.owner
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
